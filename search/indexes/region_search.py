"""A region query put to the whole library."""

from dataclasses import dataclass

import numpy as np

from features.extractors.regions import EXTRACTOR, regions_in
from features.vision.geometry import Match
from features.vision.regions.label_map import from_png, outline
from features.vision.regions.query import Query, answer, best_first
from search.calibration import calibrate
from search.hits import Hits
from search.indexes import region_trees
from search.indexes.segment import Segment
from search.library import Scope
from search.measuring import allowed_positions, described_items, sample_positions
from search.selection import ascending

SEARCHED_PARTS = 4  # the largest parts of a complex query are searched for; all are then put together
TYPICAL_DISTANCE = 0.7


@dataclass(frozen=True)
class _Found:
    """`horizon` is the distance beyond which pictures may have been passed over."""

    stills: np.ndarray
    distances: np.ndarray
    horizon: float


def search_regions(scope: Scope, query: Query) -> Hits:
    """Score the allowed stills. If the scope permits a shortlist, a large library's trees give only the best."""
    table = scope.table(EXTRACTOR)
    if not table.segments:
        return Hits(np.empty(0, np.int64), np.empty(0))
    starts = np.cumsum([0, *map(len, table.segments)])
    allowed = np.split(allowed_positions(scope, EXTRACTOR), starts[1:-1])
    best = scope.shortlist and scope.shortlist // 2  # a tree's are exact, so fewer will do
    found = [
        _search(segment, wanted, query, best) for segment, wanted in zip(table.segments, allowed, strict=True)
    ]
    stills = np.concatenate([each.stills for each in found])
    distances = np.concatenate([each.distances for each in found])
    horizon = min(each.horizon for each in found)
    kept = np.isfinite(distances) & (distances <= horizon)
    stills, distances = stills[kept], distances[kept]

    sample = sample_positions(scope.whole, EXTRACTOR)
    population = np.concatenate(
        [
            _distances(segment, query, sample[(start <= sample) & (sample < start + len(segment))] - start)
            for segment, start in zip(table.segments, starts, strict=False)
        ]
    )
    scores = calibrate(distances, population[np.isfinite(population)], TYPICAL_DISTANCE)

    def locate(index: int) -> list[Match]:
        arrays = table.arrays_of(int(stills[index])) or {}
        labels = from_png(arrays["labels"])
        return [outline(labels, region) for region in best_first(query, regions_in(arrays))]

    hits = Hits.of_stills(scope, stills, scores, locate)
    return hits if horizon == np.inf else hits.out_of(described_items(scope, EXTRACTOR))


def _search(segment: Segment, allowed: np.ndarray, query: Query, best: int | None) -> _Found:
    """At least the `best` so many pictures, or all."""
    pictures, horizon = np.flatnonzero(allowed), np.inf
    regions = len(segment.arrays["vectors"]) * allowed.mean()
    if best and regions >= region_trees.TREE_REGIONS:
        parts = zip(query.vectors[:SEARCHED_PARTS], query.factors, strict=False)
        nearest = [
            region_trees.tree_of(segment, factors).nearest(vector, factors, best, allowed)
            for vector, factors in parts
        ]
        pictures = ascending(np.concatenate([each.pictures for each in nearest]))
    distances = _distances(segment, query, pictures)
    if len(pictures) < allowed.sum():
        horizon = np.sort(distances)[:best].max(initial=0)
    return _Found(segment.stills[pictures], distances, horizon)


def _distances(segment: Segment, query: Query, pictures: np.ndarray) -> np.ndarray:
    return answer(query, regions_in(segment.arrays), segment.offsets["vectors"], pictures).distances
