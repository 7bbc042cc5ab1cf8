"""The recognition kernel (C-BIRD, section 4.1): an object model's colors, texture and shape, at several sizes.

Model coordinates have their origin at the middle of the model's frame, and its longer side as their unit.
A pose (x, y, a, b) puts the point p at (x, y) + [[a, -b], [b, a]] p, in a scene's pixels.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from features.vision.objects.edges import CELL, DIRECTIONS, edge_map, edge_points
from features.vision.objects.locales import Locales, find_locales
from features.vision.objects.miniature import extent_of
from features.vision.picture import Picture

COLOR_SIDE = 176  # the model's locales are found at this size, a common one for objects in scenes
MFCS = 5  # Most Frequent Colors
PALETTE = 16  # colors by which a hypothesis is checked
SAMPLES = 96
MODEL_CONTRAST = 70  # twice a scene's, so that the model's edges are likely to be found there
LEVELS_AN_OCTAVE = 3
FEWEST_EDGES, MOST_EDGES = 20, 240
INNER = 0.82
PADDING = 2 * CELL
DETAILED = 500  # edges, at 320 pixels a side


@dataclass(frozen=True)
class Level:
    """The model at one size. `points` are (x, y, unit normal, direction's number) in model coordinates."""

    side: float
    edges: np.ndarray
    points: np.ndarray
    # The R-table: the points in order of direction, and where each direction starts.
    r_table: np.ndarray
    r_starts: np.ndarray

    @cached_property
    def inner(self) -> np.ndarray:
        """Which points lie well inside the others. Things of one outline, such as books, differ only there."""
        places = np.ascontiguousarray(self.points[:, :2])
        hull = cv2.convexHull(places)[:, 0]
        middle = (hull.min(axis=0) + hull.max(axis=0)) / 2
        shrunk = middle + INNER * (hull - middle)
        return np.array([cv2.pointPolygonTest(shrunk, place, False) > 0 for place in places.tolist()])


class Model:
    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.extent = extent_of(picture.width, picture.height)
        self.small = self._at(COLOR_SIDE)
        self.locales: Locales = find_locales(self.small)
        self._levels: dict[int, Level] = {}

    @cached_property
    def mfcs(self) -> np.ndarray:
        """Rows of (x, y, square root of mass, square root of eccentricity) for the heaviest locales."""
        locales = self.locales
        lengths = np.column_stack([locales.centroids, np.sqrt(locales.mass), np.sqrt(locales.eccentricity)])
        return lengths[:MFCS] / COLOR_SIDE - [*self.extent / 2, 0, 0]

    @cached_property
    def palette(self) -> np.ndarray:
        return self.locales.colors[:PALETTE]

    @cached_property
    def is_grey(self) -> bool:
        """Whether it may come from a black-and-white picture."""
        return np.ptp(self.palette, axis=1).max() < 4

    @cached_property
    def is_blank(self) -> bool:
        """Whether it lacks the colors or the edges that the three steps need."""
        return (
            not len(self.mfcs) or len(self.samples) < 8 or len(self.level(COLOR_SIDE).points) < FEWEST_EDGES
        )

    @cached_property
    def samples(self) -> np.ndarray:
        """Rows of (x, y, color's number), spread evenly over the model, as is any leading part of them."""
        small = self.small
        # The R2 sequence: steps of the plastic number's reciprocal and of its square.
        places = np.arange(1, 40 * SAMPLES)[:, None] * [0.7548776662, 0.5698402910] % 1
        column, row = (places * [small.width, small.height]).astype(int).T
        opaque = np.arange(len(row)) if small.mask is None else np.flatnonzero(small.mask[row, column])
        opaque = opaque[: 3 * SAMPLES]
        apart = np.abs(small.rgb[row[opaque], column[opaque], None].astype(int) - self.palette).max(axis=2)
        listed = apart.min(axis=1) <= 24
        places = (places[opaque[listed]] - 0.5) * self.extent
        return np.column_stack([places, apart[listed].argmin(axis=1)])[:SAMPLES].astype(np.float32)

    def level(self, side: float) -> Level:
        """The level nearest to a size in pixels."""
        number = round(LEVELS_AN_OCTAVE * math.log2(min(max(side, 16), 1024)))
        if number not in self._levels:
            self._levels[number] = self._level(round(2 ** (number / LEVELS_AN_OCTAVE)))
        return self._levels[number]

    def _at(self, side: int) -> Picture:
        size = tuple(np.maximum(np.rint(self.extent * side), 1).astype(int).tolist())
        if side <= max(self.picture.width, self.picture.height):
            return self.picture.resized(*size)
        mask = self.picture.mask
        return Picture(
            cv2.resize(self.picture.rgb, size, interpolation=cv2.INTER_CUBIC),
            None if mask is None else cv2.resize(mask * np.uint8(255), size) > 127,
        )

    def _level(self, side: int) -> Level:
        picture = self._at(side)
        # A cut-out's outline is an edge of the object, whatever it was flattened onto. A crop's frame is not.
        edges = np.pad(edge_map(picture.rgb, MODEL_CONTRAST), PADDING // CELL)
        if picture.mask is not None:
            outline = edge_map(np.pad(picture.mask, PADDING) * np.uint8(255))
            edges = np.where(outline, outline, edges)
        points = edge_points(edges)
        points[:, :2] = (points[:, :2] - PADDING - [picture.width / 2, picture.height / 2]) / side
        points = np.random.default_rng(0).permutation(points)[:MOST_EDGES]
        r_table = points[: MOST_EDGES // 2]
        r_table = r_table[np.argsort(r_table[:, 4], kind="stable")]
        return Level(side, edges, points, r_table, np.searchsorted(r_table[:, 4], np.arange(DIRECTIONS + 1)))


def is_detailed(picture: Picture) -> bool:
    """Whether a model has so many edges that keypoints will find it, and its locales would add nothing."""
    return bool(np.count_nonzero(edge_map(picture.within(320).rgb, MODEL_CONTRAST)) > DETAILED)
