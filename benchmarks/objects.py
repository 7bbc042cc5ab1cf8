"""The search for objects and copies.

Each set is ingested into a library of its own and asked through the API. Planted, dimmed and copied pictures are
made with a seed (see `object_sets.py`). A planted hit is right if its picture holds the cut-out. Times are CPU time
in one process, side by side, from the decoded example to the verified pictures. The baseline matches 1,500 RootSIFT
keypoints against every picture's, with a ratio test and RANSAC. The tenfold library adds other sets' pictures,
mirrored and upside down as well, and each of those comes once.
"""

import base64
import json
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import mean

import cv2
import numpy as np
from PIL import Image

from benchmarks import object_sets
from benchmarks.altered import read
from benchmarks.harness import Api, Options, Row, as_base64, average_precision, main, served, side_by_side
from features.extractors.objects import describe
from features.vision.geometry import Box
from features.vision.objects.finding import Method, Sought, find_object
from features.vision.objects.locales import find_locales
from features.vision.picture import Picture
from search.indexes.objects import StoredHoldings
from search.indexes.segment import Segment

SEED = 2
DISTRACTORS = ("corel-1k", "captions", "regions", "textures", "illuminants", "segments")


def at_least(measure: str, baseline: str, target: float, measured: float) -> Row:
    return Row(measure, baseline, f"{target:.2f}", f"{measured:.3f}", measured >= target)


def _queries(folder: Path) -> list[dict]:
    return json.loads((folder / "truth.json").read_text())["queries"]


def _saved(folder: Path, pictures: Iterable[tuple[str, Image.Image]]) -> Path:
    folder.mkdir(exist_ok=True)
    for name, picture in pictures:
        (folder / name).write_bytes(object_sets.jpeg(picture, 88))
    return folder


def planted(options: Options) -> Iterator[Row]:
    scenes = {f"{number}.jpg": each for number, each in enumerate(object_sets.planted(options.data, SEED))}
    folder = _saved(options.work / "planted-images", ((name, scene) for name, (scene, _) in scenes.items()))
    cutouts = sorted((options.data / "cutouts/images").iterdir())
    with served(options.work / "planted", folder) as api:
        for method, baseline, target in (
            ("three_step", "the paper: 4 of 5", 0.8),
            ("best", "RootSIFT: mAP 0.71", 0.9),
        ):
            hits, close = 0, []
            for cutout in cutouts:
                for hit in api.search({"type": "object", "image": as_base64(cutout), "method": method}, 1000):
                    hits, truth, match = hits + 1, scenes[hit["name"]][1], hit["matches"][0]
                    if truth and truth.cutout == cutout:
                        turned = abs((match["rotation"] - truth.rotation + 180) % 360 - 180)
                        close.append(turned <= 10 and abs(match["scale"] / truth.scale - 1) <= 0.1)
            name = f"planted, `{method}`"
            yield at_least(
                f"{name}: found", baseline, target, len(close) / len(cutouts) / object_sets.PLANTINGS
            )
            yield at_least(f"{name}: hits that are right", "", 0.9, len(close) / hits)
            yield at_least(
                f"{name}: right hits within 10° and 10%", "the paper: 5° and 5% off", 0.9, mean(close)
            )


def book_covers(options: Options) -> Iterator[Row]:
    folder, rng = options.data / "book-covers", np.random.default_rng(SEED)
    photographs = sorted((folder / "images").iterdir())
    dimmed = _saved(
        options.work / "dimmed-images",
        ((p.name, object_sets.dimmed(Image.open(p), rng)) for p in photographs),
    )
    for name, images, baseline, target in (
        ("book-covers", folder / "images", "1.00", 1),
        ("dimmed", dimmed, "", 0.9),
    ):
        with served(options.work / name, images) as api:
            right = [
                api.names({"type": "object", "image": as_base64(folder / query["image"])}, 1)
                == query["relevant"]
                for query in _queries(folder)
            ]
        yield at_least(f"{name}, P@1", baseline, target, mean(right))


def buildings(options: Options) -> Iterator[Row]:
    folder, home = options.data / "buildings", options.work / "buildings"
    with served(home, folder / "images") as api:
        yield from building_rows(api, folder, "RootSIFT: 0.62", 0.78)
        absent = [
            *(options.data / "book-covers/queries").iterdir(),
            *(options.data / "cutouts/images").iterdir(),
        ]
        empty = mean(not api.search({"type": "object", "image": as_base64(path)}) for path in absent)
    yield Row("covers and cut-outs that find nothing among the buildings", "", "", f"{empty:.3f}")
    stored = sum(path.stat().st_size for path in home.glob("**/objects-*/*/*")) / len(api.ids) / 1000
    yield Row("stored for object search, a picture", "", "at most 40 KB", f"{stored:.1f} KB", stored <= 40)


def copied(options: Options) -> Iterator[Row]:
    with served(options.work / "corel-1k", options.data / "corel-1k/images") as api:
        right = [
            api.names({"type": "copies", "image": base64.b64encode(copy).decode()}, 1) == [original.name]
            for copy, original in object_sets.copied(options.data, SEED)
        ]
    yield at_least("copied, P@1", "RGB histogram: 0.52", 0.98, mean(right))


def building_rows(api: Api, folder: Path, baseline: str, target: float) -> Iterator[Row]:
    rankings = []
    for query in _queries(folder):
        name = Path(query["image"]).name
        clause = {"type": "object", "item": api.ids[name], "box": query["box"]}
        rankings.append((api.names(clause, 500, {name, *query["ignore"]}), query["relevant"]))
    yield at_least(
        "`object`, buildings, mAP", baseline, target, mean(average_precision(*each) for each in rankings)
    )
    right = mean(name in relevant for names, relevant in rankings for name in names)
    yield Row("`object`, buildings, hits that are right", "", "", f"{right:.3f}")


def paintings(options: Options) -> Iterator[Row]:
    with served(options.work / "art", options.data / "art") as api:
        yield finding_no_other(api)


def finding_no_other(api: Api) -> Row:
    """No painting is in the set twice, but many are portraits."""
    others = [len(api.names({"type": "object", "item": item}, 100, {name})) for name, item in api.ids.items()]
    measured = f"{others.count(0)} of {len(others)}; the rest find {sum(others)} in all"
    return Row("`object`, whole paintings that find no other", "", "", measured)


def _root_sift(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keypoints, descriptors = cv2.SIFT.create(1500).detectAndCompute(
        cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None
    )
    if len(keypoints) < 2:
        return np.zeros((2, 2), np.float32), np.zeros((2, 128), np.float32)
    return np.array([each.pt for each in keypoints]), np.sqrt(
        descriptors / descriptors.sum(axis=1, keepdims=True)
    )


def _against_every_picture(pictures: list[np.ndarray]) -> Callable[[np.ndarray], None]:
    stored = [_root_sift(rgb) for rgb in pictures]

    def search(rgb: np.ndarray) -> None:
        places, descriptors = _root_sift(rgb)
        rows = np.arange(len(places))
        for their_places, theirs in stored:
            cosines = descriptors @ theirs.T
            nearest = cosines.argmax(axis=1)
            best, cosines[rows, nearest] = cosines[rows, nearest], 0
            kept = 1 - best < 0.8**2 * (1 - cosines.max(axis=1))
            if kept.sum() >= 8:
                cv2.estimateAffinePartial2D(
                    places[kept], their_places[nearest[kept]], ransacReprojThreshold=5
                )

    return search


def _through_the_index(segments: list[Segment]) -> Callable[[np.ndarray], object]:
    allowed = np.ones(sum(map(len, segments)), bool)
    return lambda rgb: find_object(StoredHoldings(segments, allowed), Sought(Picture(rgb)), Method.BEST)


def _segment(pictures: Iterable[np.ndarray]) -> Segment:
    return Segment.of([(number, describe(Picture(rgb).within(1024))) for number, rgb in enumerate(pictures)])


def query_time(options: Options) -> Iterator[Row]:
    folder = options.data / "buildings"
    pictures = [read(path) for path in sorted((folder / "images").iterdir())]
    paths = [path for name in DISTRACTORS for path in sorted((options.data / name / "images").iterdir())]
    others = (np.flip(read(path), axes).copy() for axes in ((), 1, 0) for path in paths)
    own, more = _segment(pictures), _segment(islice(others, 9 * len(pictures)))
    examples = [
        Picture(read(folder / query["image"])).crop(Box(*query["box"])).rgb for query in _queries(folder)
    ]
    baseline, ours, tenfold = side_by_side(
        examples,
        _against_every_picture(pictures),
        _through_the_index([own]),
        _through_the_index([Segment.joined([own, more])]),
        clock=time.process_time,
    )
    yield _faster("time of a query, buildings", "RootSIFT", baseline, ours)
    measured = f"{1000 * tenfold:.0f} ms, {tenfold / ours:.1f} times"
    yield Row(
        f"the same among {len(own) + len(more):,} pictures",
        "",
        "at most twice as long",
        measured,
        tenfold <= 2 * ours,
    )


def ingest_time(options: Options) -> Iterator[Row]:
    photographs = [read(path) for path in sorted((options.data / "book-covers/images").iterdir())[:10]]
    photographs += [read(path) for path in sorted((options.data / "buildings/images").iterdir())[:20]]

    def times(size: tuple[int, int], ours: Callable[[Picture], object]) -> list[float]:
        return side_by_side(
            (cv2.resize(rgb, size, interpolation=cv2.INTER_CUBIC) for rgb in photographs),
            lambda rgb: cv2.SIFT.create(1500).detectAndCompute(Picture(rgb).grey, None),
            lambda rgb: ours(Picture(rgb)),
            clock=time.process_time,
        )

    yield _faster("locales of a 640×480 picture", "SIFT", *times((640, 480), find_locales))
    sift, ours = times((1024, 768), describe)
    yield Row(
        "all that object search keeps of a 1,024×768 picture",
        f"SIFT: {1000 * sift:.0f} ms",
        "",
        f"{1000 * ours:.0f} ms",
    )


def _faster(measure: str, peer: str, theirs: float, ours: float) -> Row:
    measured = f"{1000 * ours:.0f} ms, {theirs / ours:.1f} times faster"
    return Row(measure, f"{peer}: {1000 * theirs:.0f} ms", "4 times faster", measured, theirs >= 4 * ours)


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    part.__name__: part
    for part in (planted, book_covers, buildings, paintings, copied, query_time, ingest_time)
}

if __name__ == "__main__":
    main(__doc__, PARTS)
