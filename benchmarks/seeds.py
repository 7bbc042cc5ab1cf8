"""The real descriptors that a synthetic library is made from."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from benchmarks import altered
from features.extractors import Arrays, Extractor
from features.vision.picture import Picture
from search.indexes.segment import Segment

FOLDERS = ("art", "buildings", "captions", "corel-1k", "illuminants", "regions", "segments", "textures")
# Each picture is described whole, and in two parts that keep this share of each side.
VIEWS = (1.0, 0.7, 0.45)


def photographs(data: Path) -> list[Path]:
    """In a seeded order, so that any run of them is a mixture."""
    paths = sorted(path for folder in FOLDERS for path in (data / folder).rglob("*.jpg"))
    return [paths[index] for index in np.random.default_rng(0).permutation(len(paths))]


def seeds(data: Path, work: Path, extractors: list[Extractor], count: int | None = None) -> list[Segment]:
    """For each extractor, its description of the first `count` views, or of all. They are kept in `work`."""
    files = {each: work / f"seeds {each.name}-{each.version} {count or 'all'}" for each in extractors}
    described: dict[Extractor, list[Arrays]] = {each: [] for each in extractors if not files[each].exists()}
    views = [(path, share) for share in VIEWS for path in photographs(data)][:count] if described else []
    for number, (path, share) in enumerate(views):
        rgb = altered.random_crop(altered.read(path), share, np.random.default_rng(number))
        picture = Picture(np.ascontiguousarray(rgb)).within(1024)
        for extractor, rows in described.items():
            rows.append(extractor.describe(picture))
    for extractor, rows in described.items():
        segment = Segment.of(list(enumerate(rows)))
        offsets = {f"offsets {name}": values for name, values in segment.offsets.items()}
        save_file(segment.arrays | offsets, files[extractor])
    return [_loaded(files[each]) for each in extractors]


def _loaded(file: Path) -> Segment:
    arrays = load_file(file)
    offsets = {name: arrays.pop(f"offsets {name}") for name in list(arrays) if f"offsets {name}" in arrays}
    return Segment(np.arange(len(next(iter(offsets.values()))) - 1), arrays, offsets)
