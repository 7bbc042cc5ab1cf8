"""Search by color, texture, illumination and likeness: its quality through the API, and its speed."""

import base64
import io
import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import astuple
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image

from benchmarks import altered, plain_descriptors
from benchmarks.harness import Api, Options, Row, as_base64, main, precision, served, side_by_side
from features.extractors import appearance, color, illumination, subwindows, texture
from features.vision.chromaticity import chromaticity_histogram, dct_vector, packed_histogram
from features.vision.geometry import Box
from features.vision.picture import Picture

SEED = 2


def corel(options: Options) -> Iterator[Row]:
    """Everything that is asked of the 1,000 Corel photographs."""
    folder = options.data / "corel-1k"
    labels, rng = _truth(folder)["labels"], np.random.default_rng(SEED)
    chosen = {name: altered.read(folder / "images" / name) for name in rng.choice(sorted(labels), 200, False)}
    with _library(options, "corel-1k") as api:
        found = _class_precision(api, labels, "similar")
        yield _at_least("`similar`, corel-1k, P@20", "LIRE 0.668", 0.84, found)
        yield _noted(
            "`color_histogram`, corel-1k, P@20", "RGB 0.677", _class_precision(api, labels, "color_histogram")
        )

        relit = [(_as_jpeg(altered.relit(rgb, rng)), name) for name, rgb in chosen.items()]
        yield from _under_another_light(api, "relit", relit, "histogram 0.17", 0.90)
        turned = [
            (_as_jpeg(altered.relit(altered.posed(rgb, rng), rng)), name) for name, rgb in chosen.items()
        ]
        yield _noted(
            "`illumination`, relit and turned, P@1", "", _first_is_right(api, turned, "illumination")
        )

        copies = [
            (_as_jpeg(altered.random_crop(rgb, 0.9, rng), 0.5, 40), name) for name, rgb in chosen.items()
        ]
        yield _noted("`similar`, trimmed, halved, JPEG 40, P@1", "", _first_is_right(api, copies, "similar"))
        yield _noted("`similar` with a box: found first, and located", "", _parts_found(api, chosen, rng))
        yield from _search_against_list(api)


def textures(options: Options) -> Iterator[Row]:
    with _library(options, "textures") as api:
        found = _class_precision(api, _truth(options.data / "textures")["labels"], "texture")
    yield _at_least("`texture` by example, P@20", "LIRE 0.366", 0.60, found)


def illuminants(options: Options) -> Iterator[Row]:
    folder = options.data / "illuminants"
    queries = [(as_base64(folder / each["image"]), each["relevant"][0]) for each in _truth(folder)["queries"]]
    with _library(options, "illuminants") as api:
        yield from _under_another_light(api, "illuminants", queries, "histogram 0.57", 0.95)


def shapes(options: Options) -> Iterator[Row]:
    """Single objects against varied backgrounds, where color misleads."""
    for name, make in {"things": altered.things, "recolored objects": altered.recolored_objects}.items():
        folder, labels = options.work / f"looks {name}", {}
        folder.mkdir(exist_ok=True)
        for number, (label, rgb) in enumerate(make(options.data, np.random.default_rng(SEED))):
            Image.fromarray(rgb).save(folder / f"{number}.jpg", quality=88)
            labels[f"{number}.jpg"] = label
        with served(options.work / f"looks {name} library", folder) as api:
            by_color, found = (
                _class_precision(api, labels, each, 10) for each in ("color_histogram", "similar")
            )
        yield _noted(f"`similar`, {name} on varied backgrounds, P@10", f"histogram {by_color:.3f}", found)


def descriptors(options: Options) -> Iterator[Row]:
    def papers_four(rgb: np.ndarray) -> object:
        picture = Picture(rgb)
        histogram = chromaticity_histogram(picture)
        return (
            color.describe(picture),
            texture.describe(picture),
            packed_histogram(histogram),
            dct_vector(histogram),
        )

    def everything(rgb: np.ndarray) -> int:
        picture = Picture(rgb)
        described = [
            each.describe(picture) for each in (color, texture, illumination, appearance, subwindows)
        ]
        return sum(rows.nbytes for arrays in described for rows in arrays.values())

    for name, folder in {"corel-1k": "corel-1k/images", "art": "art"}.items():
        pictures = [altered.read(path) for path in sorted((options.data / folder).glob("*.jpg"))[:100]]
        ours, plain, whole = side_by_side(
            pictures, papers_four, plain_descriptors.describe, everything, clock=time.process_time
        )
        yield Row(
            f"histogram, layout, edges and chromaticity, {name}",
            f"NumPy and scikit-image {1000 * plain:.1f} ms",
            "5 times faster",
            f"{1000 * ours:.2f} ms, {plain / ours:.1f} times faster",
            plain >= 5 * ours,
        )
    yield Row(
        "all whole-picture descriptors, art",
        "",
        "",
        f"{1000 * whole:.1f} ms, {everything(pictures[0]):,} bytes",
    )


def _search_against_list(api: Api) -> Iterator[Row]:
    def listed(item: int) -> None:
        api.http.get("/api/v1/items/?limit=20").raise_for_status().json()

    def searched(clause: str, item: int) -> None:
        api.search({"type": clause, "item": item}, 20)

    clauses = ("similar", "color_histogram", "color_layout", "texture", "illumination")
    plain, *times = side_by_side(
        list(api.ids.values())[::4], listed, *(partial(searched, each) for each in clauses)
    )
    for clause, taken in zip(clauses, times, strict=True):
        yield Row(
            f"`{clause}` by item id, 1,000 pictures, HTTP",
            f"list of 20 items {1000 * plain:.1f} ms",
            "at most twice",
            f"{1000 * taken:.1f} ms, {taken / plain:.2f} times",
            taken <= 2 * plain,
        )


def _under_another_light(
    api: Api, name: str, queries: list[tuple[str, str]], baseline: str, target: float
) -> Iterator[Row]:
    yield _at_least(
        f"`illumination`, {name}, P@1", baseline, target, _first_is_right(api, queries, "illumination")
    )
    for method in ("dct", "intersection"):
        found = _first_is_right(api, queries, "illumination", method=method)
        yield _noted(f"`illumination` by `{method}`, {name}, P@1", baseline, found)


def _parts_found(api: Api, pictures: dict[str, np.ndarray], rng: np.random.Generator) -> float:
    """How often a box on a copy finds the original first, with a match that holds the box's center."""

    def is_found(name: str) -> bool:
        size = rng.uniform(0.3, 0.6, 2)
        box = Box(*rng.uniform(0, 1 - size), *size)
        (hit,) = api.search({"type": "similar", "image": _as_jpeg(pictures[name]), "box": astuple(box)}, 1)
        x, y, width, height = hit["matches"][0]["box"]
        holds = x < box.x + box.width / 2 < x + width and y < box.y + box.height / 2 < y + height
        return hit["name"] == name and holds and width < 1

    return fmean(map(is_found, pictures))


def _class_precision(api: Api, labels: dict[str, str], clause: str, k: int = 20) -> float:
    members = {label: {name for name in labels if labels[name] == label} for label in set(labels.values())}
    return fmean(
        precision(api.names({"type": clause, "item": api.ids[name]}, k, drop={name}), members[label], k)
        for name, label in labels.items()
    )


def _first_is_right(api: Api, queries: Iterable[tuple[str, str]], clause: str, **fields: str) -> float:
    return fmean(
        api.names({"type": clause, "image": image, **fields}, 1) == [name] for image, name in queries
    )


def _library(options: Options, name: str) -> AbstractContextManager[Api]:
    return served(options.work / name, options.data / name / "images")


def _truth(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "truth.json").read_text())


def _as_jpeg(rgb: np.ndarray, zoom: float = 1, quality: int = 88) -> str:
    image, file = Image.fromarray(rgb), io.BytesIO()
    image.resize((round(zoom * image.width), round(zoom * image.height))).save(file, "JPEG", quality=quality)
    return base64.b64encode(file.getvalue()).decode()


def _at_least(measure: str, baseline: str, target: float, found: float) -> Row:
    return Row(measure, baseline, f"{target:.2f}", f"{found:.3f}", found >= target)


def _noted(measure: str, baseline: str, found: float) -> Row:
    return Row(measure, baseline, "", f"{found:.3f}")


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    part.__name__: part for part in (corel, textures, illuminants, shapes, descriptors)
}

if __name__ == "__main__":
    main(__doc__, PARTS)
