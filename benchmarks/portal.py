"""The portal's pages beside the API, and broad words beside plain ones, on the art set through HTTP.

Times are medians of requests that take turns on one connection. A page and its API search both ask for 40 results.
"""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from benchmarks.harness import Api, Options, Row, as_base64, main, served, side_by_side

ROUNDS, PAGE = 60, 40


def pages(options: Options) -> Iterator[Row]:
    with served(options.work / "art", options.data / "art") as api:
        item = min(api.ids.values())
        clauses: dict[str, dict[str, Any]] = {
            "words": {"type": "keywords", "text": "person"},
            "`similar`": {"type": "similar", "item": item},
            "`regions`": {"type": "regions", "item": item, "points": [[0.5, 0.5]]},
            "`object`": {"type": "object", "item": item, "box": [0.3, 0.3, 0.4, 0.4]},
        }
        for name, clause in clauses.items():
            yield _page_against_api(api, name, clause)

        plain, broad = side_by_side(
            range(ROUNDS),
            lambda _: api.search({"type": "keywords", "text": "landscape", "expand": False}),
            lambda _: api.search({"type": "keywords", "text": "animal"}),
        )
        yield _ratio("“animal”, expanded", "a plain word", broad, plain, 2)

        example = as_base64(next((options.data / "buildings" / "images").iterdir()))
        for name, ask in {
            "the home page": lambda _: api.http.get("/").raise_for_status(),
            "an item's page": lambda _: api.http.get(f"/items/{item}/").raise_for_status(),
            "`similar` to an uploaded photograph": lambda _: api.search(
                {"type": "similar", "image": example}
            ),
        }.items():
            yield Row(name, "", "", f"{side_by_side(range(ROUNDS), ask)[0] * 1000:.1f} ms")

        weight = max(_script_and_style(api, url) for url in ("/", "/search/", f"/items/{item}/"))
        yield Row(
            "script and style of the heaviest page", "", "100 KB", f"{weight / 1000:.0f} KB", weight < 10**5
        )


def _page_against_api(api: Api, name: str, clause: dict[str, Any]) -> Row:
    parameters = {"q": clause["text"]} if clause["type"] == "keywords" else {"clause": json.dumps(clause)}
    body = {"query": clause, "limit": PAGE}
    page, answer = side_by_side(
        range(ROUNDS),
        lambda _: api.http.get("/search/", params=parameters).raise_for_status(),
        lambda _: api.http.post("/api/v1/search/", json=body).raise_for_status(),
    )
    return _ratio(f"a results page, {name}", "the API", page, answer, 1.5)


def _ratio(measure: str, peer: str, ours: float, theirs: float, most: float) -> Row:
    measured = f"{ours * 1000:.1f} ms, {ours / theirs:.2f}×"
    return Row(measure, f"{peer} {theirs * 1000:.1f} ms", f"{most}×", measured, ours <= most * theirs)


def _script_and_style(api: Api, page: str) -> int:
    """The uncompressed bytes of what the page links, and of all that those modules import."""
    waiting, sizes = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', api.http.get(page).text), {}
    while waiting:
        if (url := waiting.pop()) not in sizes:
            file = api.http.get(url).raise_for_status()
            sizes[url] = len(file.content)
            waiting += [urljoin(url, name) for name in re.findall(r'^import .*"(\.[^"]+)"', file.text, re.M)]
    return sum(sizes.values())


PARTS = {"pages": pages}

if __name__ == "__main__":
    main(__doc__, PARTS)
