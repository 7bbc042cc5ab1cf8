"""The libraries here are SYNTHETIC. Each item's descriptors mix those of two of 10,455 real views, with seeded
noise; object and region features vary 1,000 real pictures, and go up to 100,000 items. Real collections cluster
differently, so recall on them may differ.

In the engine, times are medians of CPU time, page of 20 included, and recall@20 is against the engine's own exact
scan. The target is set against NumPy's L1 scan of all the values that the clause compares. Beside it stand FAISS's
exact Euclidean search of the same values, and the engine's own compiled scan. Neither peer fetches a page.
The engine keeps the ids that its last filters gave, so a filter's first use has a row of its own.
Through HTTP, servers of each size take turns, after twice as many other searches of the kind have brought the index
into the system's cache. While it is still being read from disk, a search takes several times as long. Memory is the
proportional set size of all the server's processes after those searches; cached pages of index files, which the system
takes back at need, are given apart. Under load, the costly clients ask for `not` `similar` alone.
`--sizes` and `--seconds` set the libraries' sizes and the length of the load.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import scale_load
from benchmarks.harness import Api, Options, Row, environment, main, served, side_by_side
from benchmarks.queries import COMBINED, OTHERS_UP_TO, PIXEL_SEARCHES, WHOLE_PICTURE, Maker, words

SIZES = (10_000, 100_000, 1_000_000)
SECONDS = 300
QUERIES = 30
PAGES = {
    "home": "/",
    "an item": "/items/5000/",
    "everything, oldest first": "/search/?sort=oldest",
    "a word in 10%": "/search/?q=dog",
    "facets of everything": "/search/facets/",
    "completing a word in 10%": "/search/completions/?q=do",
    "a concept in 20%": "/concepts/animal.n.01/",
}


def library(options: Options, size: int) -> Path:
    home = options.work / f"synthetic {size}"
    _run(home, "benchmarks.synthetic", options.data, options.work, size)
    return home


def engine(sizes: Sequence[int], options: Options) -> Iterator[Row]:
    printed = _run(library(options, sizes[-1]), "benchmarks.scale_engine", sizes[-1])
    return (Row(*json.loads(line)) for line in printed.splitlines())


def http(sizes: Sequence[int], options: Options) -> Iterator[Row]:
    homes = {size: library(options, size) for size in sizes}
    with ExitStack() as stack:
        apis = {size: stack.enter_context(served(home, listed=False)) for size, home in homes.items()}
        for name, make in (WHOLE_PICTURE | COMBINED).items():
            yield _growth(name, make, apis, QUERIES)
        yield from (_page(name, path, apis) for name, path in PAGES.items())
        yield _words_and_picture(apis[sizes[-1]], sizes[-1])
        yield from scale_load.memory(apis[sizes[-1]], sizes[-1])
        if smaller := {size: api for size, api in apis.items() if size <= OTHERS_UP_TO}:
            yield from (_growth(name, make, smaller, 10) for name, make in PIXEL_SEARCHES.items())


def changes(sizes: Sequence[int], options: Options) -> Iterator[Row]:
    for size in sizes:
        yield scale_load.changes(options, library(options, size), size)


def load(sizes: Sequence[int], seconds: float, options: Options) -> Iterator[Row]:
    with served(library(options, sizes[-1]), listed=False) as api:
        yield from scale_load.load(options, api, sizes[-1], seconds)


def _growth(name: str, make: Maker, apis: dict[int, Api], queries: int) -> Row:
    def ask(size: int, seed: int) -> None:
        apis[size].search(make(np.random.default_rng(seed), size))

    askers = [partial(ask, size) for size in apis]
    side_by_side(range(queries, 3 * queries), *askers)  # the index is read into the cache
    times = side_by_side(range(queries), *askers)
    ratios = [larger / smaller for smaller, larger in pairwise(times)]
    return _by_size(
        f"{name}, HTTP", apis, times, "at most twice at each step", max(ratios) <= 2 if ratios else None
    )


def _page(name: str, path: str, apis: dict[int, Api]) -> Row:
    def visit(api: Api, _turn: int) -> None:
        api.http.get(path).raise_for_status()

    return _by_size(
        f"portal, {name}", apis, side_by_side(range(5), *(partial(visit, api) for api in apis.values()))
    )


def _by_size(
    name: str, sizes: Iterable[int], times: list[float], target: str = "", met: bool | None = None
) -> Row:
    measured = " → ".join(f"{1000 * taken:.1f}" for taken in times)
    return Row(f"{name}, {' → '.join(f'{size:,}' for size in sizes)}", "", target, f"{measured} ms", met)


def _words_and_picture(api: Api, size: int) -> Row:
    def ask(makers: Sequence[Maker], seed: int) -> None:
        clauses = [make(np.random.default_rng(seed), size) for make in makers]
        api.search(clauses[0] if len(clauses) == 1 else {"type": "all", "clauses": clauses})

    similar = WHOLE_PICTURE["`similar`"]
    *apart, both = side_by_side(
        range(QUERIES), *(partial(ask, makers) for makers in ([words], [similar], [words, similar]))
    )
    baseline = " + ".join(f"{1000 * taken:.1f}" for taken in apart) + " ms"
    measure = f"a word in 1% AND `similar`, HTTP, {size:,}"
    return Row(measure, baseline, "at most the sum", f"{1000 * both:.1f} ms", both <= sum(apart))


def _run(home: Path, module: str, *arguments: object) -> str:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(home), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def parts(sizes: Sequence[int], seconds: float) -> dict[str, Callable[[Options], Iterable[Row]]]:
    by_size = {part.__name__: partial(part, sizes) for part in (engine, http, changes)}
    return {**by_size, "load": partial(load, sizes, seconds)}


PARTS = parts(SIZES, SECONDS)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--seconds", type=float, default=SECONDS)
    given, sys.argv[1:] = parser.parse_known_args()
    main(__doc__, parts(sorted(given.sizes), given.seconds))
