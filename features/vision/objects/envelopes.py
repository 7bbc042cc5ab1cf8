"""Envelope growing by overlapped pyramid linking (C-BIRD, section 3.3.2)."""

import math

import numpy as np
from numba import njit

from features.vision.objects.tiles import BLUE, GREEN, MASS, RED, SQUARES, X, Y, pack, similar

# The paper's threshold on E / M is DISK + LENIENCY * exp(-DECAY * M).
DISK, LENIENCY, DECAY = 1 / (2 * math.pi), 1.76, 0.00025
# For a large mass that admits only disks, and would cut a book in pieces. This admits a bar five times its width.
ELONGATION = 3
MOST_UPDATES = 3  # of the links on one level: by then very few still change


def grow_envelopes(
    elements: np.ndarray, tiles: np.ndarray, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """The locales, as sums like those of the tiles' elements, and the locale of each element."""
    locale_of, nodes = np.arange(len(elements)), tiles
    while rows * columns > 1:
        elements, nodes, links = _link(elements, nodes, rows, columns)
        locale_of, rows, columns = links[locale_of], (rows + 1) // 2, (columns + 1) // 2
    return elements, locale_of


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _compact(ours: np.ndarray, i: int, theirs: np.ndarray, j: int) -> bool:
    """Whether two elements together stay under the eccentricity threshold."""
    mass, x, y = ours[i, MASS] + theirs[j, MASS], ours[i, X] + theirs[j, X], ours[i, Y] + theirs[j, Y]
    normalized = (ours[i, SQUARES] + theirs[j, SQUARES] - (x * x + y * y) / mass) / mass**2
    return normalized < ELONGATION * DISK or normalized < ELONGATION * DISK + LENIENCY * math.exp(
        -DECAY * mass
    )


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _color(sums: np.ndarray, i: int) -> int:
    share = 1 / sums[i, MASS]
    return pack(sums[i, RED] * share, sums[i, GREEN] * share, sums[i, BLUE] * share)


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _merge(parents: np.ndarray, j: int, children: np.ndarray, i: int, sign: float) -> None:
    for field in range(7):
        parents[j, field] += sign * children[i, field]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _link(
    children: np.ndarray, nodes: np.ndarray, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Go up one level: the parents' elements, their nodes, and each child's link."""
    count, high, wide = len(children), (rows + 1) // 2, (columns + 1) // 2
    starts = np.zeros(high * wide + 1, np.int64)  # a parent's list has room for all of its own children
    for i in range(count):
        starts[nodes[i] // columns // 2 * wide + nodes[i] % columns // 2 + 1] += 1
    for node in range(high * wide):
        starts[node + 1] += starts[node]
    ends, parents, links = starts.copy(), np.zeros((count, 7)), np.empty(count, np.int64)
    colors, own_colors = np.empty(count, np.int32), np.empty(count, np.int32)

    for i in range(count):  # initial linking, in a 2 × 2 pyramid
        node, own_colors[i] = nodes[i] // columns // 2 * wide + nodes[i] % columns // 2, _color(children, i)
        j = starts[node]
        while j < ends[node] and not (
            similar(own_colors[i], colors[j]) and _compact(children, i, parents, j)
        ):
            j += 1
        ends[node], links[i] = max(ends[node], j + 1), j
        _merge(parents, j, children, i, 1.0)
        colors[j] = _color(parents, j)

    for _ in range(MOST_UPDATES):  # link updating, in the 4 × 4 overlapped pyramid
        before, changed = parents.copy(), False
        for i in range(count):
            x, y = children[i, X] / children[i, MASS], children[i, Y] / children[i, MASS]
            row, column, linked = nodes[i] // columns, nodes[i] % columns, links[i]
            # A child that is its parent's only one has nothing to be close to, and takes any offer.
            alone = before[linked, MASS] == children[i, MASS]
            nearest = 1e12 if alone else _apart(before, linked, x, y)
            for v in range(max((row - 1) // 2, 0), min((row + 1) // 2 + 1, high)):
                for u in range(max((column - 1) // 2, 0), min((column + 1) // 2 + 1, wide)):
                    for j in range(starts[v * wide + u], ends[v * wide + u]):
                        if (
                            similar(own_colors[i], colors[j])
                            and j != linked
                            and parents[j, MASS]
                            and before[j, MASS]
                        ):
                            distance = _apart(before, j, x, y)
                            if distance < nearest and _compact(children, i, before, j):
                                nearest, links[i] = distance, j
            if links[i] != linked:
                _merge(parents, linked, children, i, -1.0)
                _merge(parents, links[i], children, i, 1.0)
                changed = True
        for j in range(count):
            colors[j] = _color(parents, j) if parents[j, MASS] else colors[j]
        if not changed:
            break

    kept, places = 0, np.empty(count, np.int64)  # finalization: merge similar colors, and drop empty elements
    merged, merged_nodes = np.zeros((count, 7)), np.empty(count, np.int64)
    for node in range(high * wide):
        first = kept
        for j in range(starts[node], ends[node]):
            if parents[j, MASS]:
                k = first
                while k < kept and not (
                    similar(colors[j], own_colors[k]) and _compact(parents, j, merged, k)
                ):
                    k += 1
                _merge(merged, k, parents, j, 1.0)
                kept, places[j], merged_nodes[k], own_colors[k] = max(kept, k + 1), k, node, _color(merged, k)
    for i in range(count):
        links[i] = places[links[i]]
    return merged[:kept], merged_nodes[:kept], links


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _apart(sums: np.ndarray, j: int, x: float, y: float) -> float:
    return (sums[j, X] / sums[j, MASS] - x) ** 2 + (sums[j, Y] / sums[j, MASS] - y) ** 2
