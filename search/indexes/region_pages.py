"""The stored side of a region index: reduced vectors, packed in pages of near neighbours.

Each group of a vector is projected on its first principal axes. A projection never lengthens a difference, so
the weighted sum over reduced vectors is a lower bound of the true distance, for any weights.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numba import njit

from features.vision.regions.distance import DIMENSIONS, GAINS, GROUPS, group

PAGE = 256
STEP = 2  # levels of a vector to one of a reduced vector, whose range is wider
TREE_DIMENSIONS = 5
LEANING = 0.3
SAMPLE = 20_000
CHUNK = 65_536


@dataclass(frozen=True, eq=False)
class Pages:
    """`rows` is (pages, PAGE) and `reduced` is (pages, kept, PAGE); the last page repeats a row to fill up.

    `projection` and `origin` reduce a vector, whose group g then spans `edges[g]` to `edges[g + 1]`.
    `boxes` is (2, kept, pages): each page's least and greatest values. `tree_boxes` is the same along `tree_axes`.
    """

    projection: np.ndarray
    origin: np.ndarray
    edges: np.ndarray
    rows: np.ndarray
    reduced: np.ndarray
    boxes: np.ndarray
    tree_axes: np.ndarray
    tree_boxes: np.ndarray

    @classmethod
    def build(cls, vectors: np.ndarray, kept: Mapping[int, int]) -> "Pages":
        """`kept` gives the number of axes to keep of each group."""
        counts = [kept.get(number, 0) for number in range(len(GROUPS))]
        edges = np.cumsum([0, *counts])
        sample = vectors[:: len(vectors) // SAMPLE + 1].astype(np.float64)
        projection = np.zeros((DIMENSIONS, edges[-1]), np.float32)
        for number, count in kept.items():
            axes = _principal_axes(sample[:, group(number)])[:, :count]
            projection[group(number), edges[number] : edges[number + 1]] = axes / STEP
        origin = (sample.mean(axis=0) @ projection).astype(np.float32)
        chunks = (vectors[start : start + CHUNK] for start in range(0, len(vectors), CHUNK))
        reduced = np.concatenate(
            [np.rint(_reduce(chunk, projection, origin)).astype(np.int8) for chunk in chunks]
        )

        gains = np.repeat(GAINS, counts)
        rows = np.pad(_page_order(reduced, gains), (0, -len(vectors) % PAGE), mode="edge").reshape(-1, PAGE)
        paged = np.ascontiguousarray(reduced[rows].transpose(0, 2, 1))
        tree_axes = _diagonal_axes(_reduce(sample, projection, origin) * gains, edges) * gains
        along = np.stack([tree_axes @ page for page in paged])
        return cls(projection, origin, edges, rows, paged, _boxes(paged), tree_axes, _boxes(along))

    def reduce(self, vector: np.ndarray) -> np.ndarray:
        return _reduce(vector, self.projection, self.origin)

    def reach(self, radius: float, factors: np.ndarray) -> float:
        """The lower bound that a region within `radius` can have, given that reduced vectors are rounded."""
        return radius / STEP + float(factors @ np.sqrt(np.diff(self.edges))) * 0.501

    def page_bounds(self, pages: np.ndarray, point: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """For each page, the least lower bound that its box leaves possible."""
        low, high = self.boxes[0].take(pages, axis=1), self.boxes[1].take(pages, axis=1)
        gaps = np.clip(point[:, None], low, high) - point[:, None]
        return factors @ np.sqrt(self._members().astype(np.float32) @ (gaps * gaps))

    def window(self, point: np.ndarray, reach: float, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corners of a box on the tree's axes that holds every region within reach."""
        lengths = np.sqrt(self.tree_axes**2 @ self._members().T)
        half_widths = reach * (lengths / np.maximum(factors, 1e-30)).max(axis=1)
        centre = self.tree_axes @ point
        return centre - half_widths, centre + half_widths

    def rows_within(
        self, pages: np.ndarray, point: np.ndarray, reach: float, factors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of these pages whose lower bound is within reach, and those bounds."""
        bounds = _lower_bounds(self.reduced, self.edges, pages, point, factors.astype(np.float32)).ravel()
        places = np.flatnonzero(bounds <= np.float32(reach))
        return self.rows[pages[places // PAGE], places % PAGE], bounds[places]

    def _members(self) -> np.ndarray:
        return np.repeat(np.eye(len(GROUPS)), np.diff(self.edges), axis=1)


def _reduce(vectors: np.ndarray, projection: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Clipping, like projecting, never moves two points apart."""
    return (vectors.astype(np.float32) @ projection - origin).clip(-127, 127)


def _principal_axes(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def _diagonal_axes(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The principal axes, each made to lean equally on the groups that it leans on much.

    A sum of group distances is bounded most tightly along such an axis.
    """
    axes = _principal_axes(points)[:, :TREE_DIMENSIONS]
    parts = np.split(axes, edges[1:-1])
    return np.concatenate([part / np.maximum(np.linalg.norm(part, axis=0), LEANING) for part in parts]).T


def _page_order(reduced: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The rows, halved again and again across their widest spread, in whole pages."""
    order = np.arange(len(reduced), dtype=np.int32)
    pending = [order]
    while pending:
        rows = pending.pop()
        if len(rows) > PAGE:
            widest = np.argmax(reduced[rows[:: len(rows) // PAGE]].std(axis=0) * gains)
            rows[:] = rows[np.argsort(reduced[rows, widest], kind="stable")]
            pending += np.split(rows, [-(-len(rows) // (2 * PAGE)) * PAGE])
    return order


def _boxes(paged: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray([paged.min(axis=2).T, paged.max(axis=2).T])


@njit(cache=True, nogil=True, fastmath={"contract"})
def _lower_bounds(
    reduced: np.ndarray, edges: np.ndarray, pages: np.ndarray, point: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    bounds, squares = np.zeros((len(pages), PAGE), np.float32), np.zeros(PAGE, np.float32)
    for place in range(len(pages)):
        for number in range(len(factors)):
            for k in range(edges[number], edges[number + 1]):
                values, value = reduced[pages[place], k], point[k]
                for i in range(PAGE):
                    difference = np.float32(values[i]) - value
                    squares[i] += difference * difference
            factor = factors[number]
            for i in range(PAGE):
                bounds[place, i] += factor * np.sqrt(squares[i])
                squares[i] = 0
    return bounds
