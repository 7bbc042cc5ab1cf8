"""Region search: the segmentation against people's, retrieval and feedback through the API, and the trees.

Covering is that of each person's segments by `regions.png`, averaged over people and then pictures. A simple
query clicks the deepest point of a labelled class, and a complex one those of the two largest. A right answer
shows every clicked class on at least 1/64 of its area; queries with fewer than ten are left out. Feedback marks
each of the first ten results as like or unlike in all three qualities, and both rankings are then scored on
the results not yet judged. The trees search vectors made by mixing those of real regions, for the regions of
other pictures, and must give the scan's answer.
"""

import io
import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import save
from scipy.ndimage import distance_transform_edt
from skimage.segmentation import felzenszwalb

from benchmarks import altered
from benchmarks.harness import Api, Options, Row, main, precision, served, side_by_side
from benchmarks.region_index import against_scan
from features.extractors.regions import describe
from features.vision.picture import Picture
from features.vision.regions.segmentation import LEAST_SHARE, enlarge, segment

K = 10


@dataclass(frozen=True)
class Question:
    name: str
    points: list[list[float]]
    relevant: set[str]


def segments(options: Options) -> Iterator[Row]:
    folder = options.data / "segments"
    truth = json.loads((folder / "truth.json").read_text())["segmentations"]
    pictures = {name: altered.read(folder / "images" / name) for name in truth}
    with served(options.work / "segments", folder / "images") as api:
        maps = {name: api.http.get(f"/api/v1/items/{api.ids[name]}/regions.png").content for name in truth}
    ours = fmean(
        fmean(covering(_labels(folder / path), _labels(io.BytesIO(maps[name]))) for path in paths)
        for name, paths in truth.items()
    )
    yield Row("segments, covering", "`felzenszwalb` 0.527", "0.56", f"{ours:.3f}", ours >= 0.56)

    peer, taken, whole = side_by_side(
        pictures.values(),
        lambda rgb: felzenszwalb(rgb, scale=600, sigma=0.8, min_size=2400),
        lambda rgb: enlarge(segment(Picture(rgb)), rgb.shape[1], rgb.shape[0]),
        lambda rgb: describe(Picture(rgb)),
        clock=time.process_time,
    )
    measured = f"{1000 * taken:.0f} ms, {peer / taken:.1f} times as fast"
    baseline = f"`felzenszwalb` {1000 * peer:.0f} ms"
    yield Row("segmentation time", baseline, "twice as fast", measured, peer >= 2 * taken)
    yield Row("segmenting and describing a picture", "", "", f"{1000 * whole:.0f} ms")

    sizes = [len(save(describe(Picture(rgb)))) / 1000 for rgb in pictures.values()]
    measured = f"{fmean(sizes):.1f} KB on average, {max(sizes):.1f} at most"
    yield Row("stored for region search", "", "10 KB a picture", measured, max(sizes) <= 10)


def retrieval(options: Options) -> Iterator[Row]:
    folder = options.data / "regions"
    simple, complex_ = questions(folder)
    with served(options.work / "regions", folder / "images") as api:
        for kind, asked, histogram, paper, target in (
            ("simple", simple, 0.44, 0.82, 0.60),
            ("complex", complex_, 0.36, 0.74, 0.50),
        ):
            first, unaided, refined = np.mean([_precisions(api, question) for question in asked], axis=0)
            baseline = f"histogram {histogram}; the paper {paper}, on other pictures"
            measured = f"{first:.3f} ({len(asked)} queries)"
            yield Row(f"`regions`, {kind}, P@10", baseline, f"{target:.2f}", measured, bool(first >= target))
            gain = float(refined - unaided)
            measure, measured = f"one round of feedback, {kind}, P@10", f"{refined:.3f} ({gain:+.3f})"
            yield Row(measure, f"none {unaided:.3f}", "+0.10", measured, gain >= 0.10)


def trees(options: Options) -> Iterator[Row]:
    def vectors(name: str, step: int) -> np.ndarray:
        paths = sorted((options.data / name / "images").iterdir())[::step]
        return np.concatenate([describe(Picture(altered.read(path)))["vectors"] for path in paths])

    yield from against_scan(vectors("corel-1k", 2), asked=vectors("regions", 10)[::7])


def covering(truth: np.ndarray, found: np.ndarray) -> float:
    """Each true segment's best intersection over union, weighted by its area."""
    shared = np.zeros((truth.max() + 1, found.max() + 1))
    np.add.at(shared, (truth, enlarge(found, truth.shape[1], truth.shape[0])), 1)
    areas = shared.sum(axis=1)
    unions = np.maximum(areas[:, None] + shared.sum(axis=0) - shared, 1)
    return float(areas @ (shared / unions).max(axis=1) / truth.size)


def questions(folder: Path) -> tuple[list[Question], list[Question]]:
    """The simple and the complex queries."""
    paths = json.loads((folder / "truth.json").read_text())["masks"]
    masks = {name: _labels(folder / path) for name, path in paths.items()}
    classes = {name: _classes(mask) for name, mask in masks.items()}

    def asking(clicks: Iterable[tuple[str, list[int]]]) -> list[Question]:
        asked = (
            Question(
                name,
                [_deepest_point(masks[name] == each) for each in clicked],
                {other for other in classes if other != name and set(clicked) <= set(classes[other])},
            )
            for name, clicked in clicks
        )
        return [question for question in asked if len(question.relevant) >= K]

    return (
        asking((name, [each]) for name, shown in classes.items() for each in shown),
        asking((name, shown[:2]) for name, shown in classes.items() if len(shown) > 1),
    )


def _precisions(api: Api, question: Question) -> list[float]:
    """Of the first ten, of the next ten, and of the first ten not yet judged after feedback."""
    query: dict[str, Any] = {"type": "regions", "item": api.ids[question.name], "points": question.points}
    ranking = api.names(query, 2 * K, drop={question.name})
    query["feedback"] = [
        {"item": api.ids[name]}
        | dict.fromkeys(("color", "texture", "shape"), 1 if name in question.relevant else -1)
        for name in ranking[:K]
    ]
    refined = api.names(query, K, drop={question.name, *ranking[:K]})
    return [precision(each, question.relevant, K) for each in (ranking, ranking[K:], refined)]


def _labels(file: Path | io.BytesIO) -> np.ndarray:
    return np.asarray(Image.open(file), np.int32)


def _classes(mask: np.ndarray) -> list[int]:
    """Those that are large enough, from the largest. Class 0 is unlabelled."""
    areas = np.bincount(mask.ravel())
    return [each for each in np.argsort(-areas).tolist() if each and areas[each] >= LEAST_SHARE * mask.size]


def _deepest_point(mask: np.ndarray) -> list[float]:
    depth = distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), mask.shape)
    return [float(column + 0.5) / mask.shape[1], float(row + 0.5) / mask.shape[0]]


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    part.__name__: part for part in (segments, retrieval, trees)
}

if __name__ == "__main__":
    main(__doc__, PARTS)
