"""The R*-trees over regions (Kutics and others, section 3), and the exact search that they speed up."""

import math
import threading
from dataclasses import dataclass
from functools import partial

import numpy as np
from rtree import index

from features.extractors import Arrays
from features.extractors.regions import EXTRACTOR
from features.vision.regions.distance import COLOR, SETTING, SHAPE, SIZE, TEXTURE, distances
from search.indexes.region_pages import PAGE, TREE_DIMENSIONS, Pages
from search.indexes.segment import DerivedIndex, Segment

# The axes that each tree's pages keep of each group.
KEPT = {
    "combined": {COLOR: 9, TEXTURE: 10, SHAPE: 3, SIZE: 1, SETTING: 9},
    "color": {COLOR: 11, SIZE: 1},
    "texture": {TEXTURE: 15, SIZE: 1},
    "shape": {SHAPE: 15, SIZE: 1},
}
OWN_TREE_SHARE = 0.85  # of the weight, from which one group's tree bounds the distance best
FIRST_BATCH = 3  # regions measured at first, for each picture wanted
TREE_REGIONS = 50_000  # among fewer, a scan is faster


@dataclass(frozen=True)
class Nearest:
    """Pictures, nearest first, each with the distance of its nearest region."""

    pictures: np.ndarray
    distances: np.ndarray


class RegionTree:
    """An R*-tree whose entries are pages of regions. `owners` gives each vector's picture."""

    def __init__(self, pages: Pages, vectors: np.ndarray, owners: np.ndarray) -> None:
        self._pages, self._vectors, self._owners = pages, vectors, owners
        properties = index.Property(dimension=TREE_DIMENSIONS, variant=index.RT_Star)
        low, high = (np.ascontiguousarray(corner.T) for corner in pages.tree_boxes)
        self._tree = index.Index((np.arange(len(low)), low, high), properties=properties)
        self._lock = threading.Lock()  # a tree is not safe even to read from two threads

    def nearest(self, vector: np.ndarray, factors: np.ndarray, count: int, allowed: np.ndarray) -> Nearest:
        """Exactly the `count` allowed pictures that have the nearest regions. Ties go to the earlier picture.

        The pages nearest the query give a first radius, and the tree then gives the pages that reach into it.
        Their regions are measured in the order of their lower bounds, until the next could not be among the best.
        """
        pages, point = self._pages, self._pages.reduce(vector)

        def reach(found: Nearest) -> float:
            return pages.reach(found.distances[-1], factors) if len(found.pictures) == count else np.inf

        def refined(found: Nearest, opened: np.ndarray) -> Nearest:
            rows, bounds = pages.rows_within(opened, point, reach(found), factors)
            batch = FIRST_BATCH * count
            while len(rows):
                now = bounds <= (np.partition(bounds, batch)[batch] if batch < len(bounds) else np.inf)
                chosen = rows[now][allowed[self._owners[rows[now]]]]
                measured = distances(self._vectors, chosen, vector[None], factors[None])[0]
                found = _best(found, self._owners[chosen], measured, count)
                later = ~now & (bounds <= reach(found))
                rows, bounds, batch = rows[later], bounds[later], 4 * batch
            return found

        first = self._pages_around(point, math.isqrt(count * len(pages.rows) // PAGE) + 2)
        found = refined(Nearest(np.empty(0, np.int32), np.empty(0)), first)
        others = np.setdiff1d(self._pages_within(point, reach(found), factors), first, assume_unique=True)
        return refined(found, others[pages.page_bounds(others, point, factors) <= reach(found)])

    def _pages_around(self, point: np.ndarray, count: int) -> np.ndarray:
        centre = self._pages.tree_axes @ point
        with self._lock:
            return self._tree.nearest_v(centre, centre, num_results=count, strict=True)[0]

    def _pages_within(self, point: np.ndarray, reach: float, factors: np.ndarray) -> np.ndarray:
        if reach == np.inf:
            return np.arange(len(self._pages.rows))
        with self._lock:
            return self._tree.intersection_v(*self._pages.window(point, reach, factors))[0]


def _best(found: Nearest, pictures: np.ndarray, measured: np.ndarray, count: int) -> Nearest:
    near = measured <= (found.distances[-1] if len(found.pictures) == count else np.inf)
    pictures = np.concatenate([found.pictures, pictures[near]])
    measured = np.concatenate([found.distances, measured[near]])
    pictures, owner = np.unique(pictures, return_inverse=True)
    least = np.full(len(pictures), np.inf)
    np.minimum.at(least, owner, measured)
    order = np.argsort(least, kind="stable")[:count]
    return Nearest(pictures[order], least[order])


def tree_name(factors: np.ndarray) -> str:
    """The tree that suits these weights. Any would give the same answer."""
    for name, kept in KEPT.items():
        if name != "combined" and factors[list(kept)].sum() >= OWN_TREE_SHARE * factors.sum():
            return name
    return "combined"


def tree_of(segment: Segment, factors: np.ndarray) -> RegionTree:
    """For a segment of at least `TREE_REGIONS` regions."""
    stored = INDEXES[tree_name(factors)]
    return segment.cached(
        stored,
        lambda: RegionTree(
            Pages(**segment.derived(stored)), segment.arrays["vectors"], segment.owners("vectors")
        ),
    )


def _build(name: str, segment: Segment) -> Arrays:
    vectors = segment.arrays["vectors"]
    return vars(Pages.build(vectors, KEPT[name])) if len(vectors) >= TREE_REGIONS else {}


INDEXES = {name: DerivedIndex(EXTRACTOR, name, 1, partial(_build, name)) for name in KEPT}
