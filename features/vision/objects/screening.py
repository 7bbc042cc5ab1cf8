"""Screening (C-BIRD, section 4.3.2): the pictures whose locales have the model's colors.

Locales are filed by color in small cubes, and an R*-tree holds the cubes that are in use. So the tree stays
small however large the library, and a range query on it leads to every locale of a similar color.
"""

import threading

import numpy as np
from numba import njit
from rtree import index

CUBE = 8  # levels of a channel
_ALONG = 256 // CUBE
LOCALE_BITS = 8  # an entry is a picture's number, then its locale's


def file_locales(colors: np.ndarray, offsets: np.ndarray) -> dict[str, np.ndarray]:
    """The cubes in use, where each one's entries start, and the entries. Picture p's colors start at offsets[p]."""
    cubes = np.ravel_multi_index(tuple((colors // CUBE).T), (_ALONG,) * 3).astype(np.uint16)
    picture = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    entries = (picture << LOCALE_BITS) + np.arange(len(cubes)) - offsets[picture]
    used, counts = np.unique(cubes, return_counts=True)
    return {
        "cubes": used,
        "starts": np.append(0, np.cumsum(counts)).astype(np.uint32),
        "entries": entries.astype(np.uint32)[np.argsort(cubes, kind="stable")],
    }


class ColorTree:
    def __init__(self, cubes: np.ndarray, starts: np.ndarray, entries: np.ndarray) -> None:
        self._starts, self._entries = starts, entries
        self._centres = np.column_stack(np.unravel_index(cubes, (_ALONG,) * 3)) * CUBE + (CUBE - 1) / 2
        properties = index.Property(dimension=3, variant=index.RT_Star)
        boxes = np.arange(len(cubes)), self._centres - (CUBE - 1) / 2, self._centres + (CUBE - 1) / 2
        self._tree = (
            index.Index(boxes, properties=properties) if len(cubes) else index.Index(properties=properties)
        )
        self._lock = threading.Lock()  # a tree is not safe even to read from two threads

    def cubes_near(self, color: np.ndarray, reach: float) -> np.ndarray:
        """The numbers of the cubes that reach into the box around a color."""
        centre = color.astype(np.float64)[None]
        with self._lock:
            return self._tree.intersection_v(centre - reach, centre + reach)[0]

    def nearness(self, color: np.ndarray, reach: float, pictures: int) -> np.ndarray:
        """For each picture: from 1 if it has a locale of this very color, to 0 if it has none within reach."""
        cubes = self.cubes_near(color, reach)
        apart = np.linalg.norm(self._centres[cubes] - color, axis=1) / (2 * reach + CUBE)
        return _best_of_each(cubes, (1 - apart).astype(np.float32), self._starts, self._entries, pictures)


@njit(cache=True, nogil=True)
def _best_of_each(
    cubes: np.ndarray, values: np.ndarray, starts: np.ndarray, entries: np.ndarray, pictures: int
) -> np.ndarray:
    best = np.zeros(pictures, np.float32)
    for k in range(len(cubes)):
        for entry in entries[starts[cubes[k]] : starts[cubes[k] + 1]]:
            best[entry >> LOCALE_BITS] = max(best[entry >> LOCALE_BITS], values[k])
    return best
