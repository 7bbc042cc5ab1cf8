"""The R*-trees against a scan, on collections of regions far larger than the data holds."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, side_by_side
from features.vision.regions.distance import GROUPS, Weights, distances, group
from search.indexes.region_pages import Pages
from search.indexes.region_trees import KEPT, RegionTree, tree_name

RELATIVES = 30
REGIONS_A_PICTURE = 10
PAGE_OF_RESULTS, SHORTLIST = 20, 1000
SIZES = (10_000, 100_000, 1_000_000)


def against_scan(real: np.ndarray, asked: np.ndarray) -> Iterator[Row]:
    for size in SIZES:
        vectors = many_regions(real, size)
        yield from _compare(vectors, asked, Weights(), (PAGE_OF_RESULTS, SHORTLIST))
    for weights in (Weights(1, 0, 0, 0), Weights(0, 1, 0, 0), Weights(0, 0, 1, 0)):
        yield from _compare(vectors, asked[::3], weights, (PAGE_OF_RESULTS,))


def _compare(
    vectors: np.ndarray, asked: np.ndarray, weights: Weights, counts: tuple[int, ...]
) -> Iterator[Row]:
    """The tree against a scan by NumPy's matrix products, and against the compiled scan that the engine has."""
    factors, rows = weights.factors(), np.arange(len(vectors))
    name, owners = tree_name(factors), (rows // REGIONS_A_PICTURE).astype(np.int32)
    tree = RegionTree(Pages.build(vectors, KEPT[name]), vectors, owners)
    allowed = np.ones(owners[-1] + 1, bool)
    # Sums of products of int8 values are exact in float32.
    parts = {
        number: vectors[:, group(number)].astype(np.float32) for number in np.flatnonzero(factors).tolist()
    }
    lengths = {number: np.einsum("ij,ij->i", part, part) for number, part in parts.items()}

    def by_numpy(vector: np.ndarray) -> np.ndarray:
        total = np.zeros(len(vectors), np.float32)
        for number, part in parts.items():
            point = vector[group(number)].astype(np.float32)
            total += np.float32(factors[number]) * np.sqrt(
                lengths[number] - part @ (2 * point) + point @ point
            )
        return total

    def compiled(vector: np.ndarray) -> np.ndarray:
        return distances(vectors, rows, vector[None], factors[None])[0]

    def row(count: int) -> Row:
        def best(measured: np.ndarray) -> list[int]:
            least = np.minimum.reduceat(measured, rows[::REGIONS_A_PICTURE])
            near = np.flatnonzero(least <= np.partition(least, count - 1)[count - 1])
            return near[np.argsort(least[near], kind="stable")[:count]].tolist()

        def by_tree(vector: np.ndarray) -> list[int]:
            return tree.nearest(vector, factors, count, allowed).pictures.tolist()

        same = all(by_tree(vector) == best(compiled(vector)) for vector in asked)
        plain, own, taken = side_by_side(
            asked,
            lambda vector: best(by_numpy(vector)),
            lambda vector: best(compiled(vector)),
            by_tree,
            clock=time.process_time,
        )
        has_target = (len(vectors), name, count) == (SIZES[-1], "combined", PAGE_OF_RESULTS)
        return Row(
            f"{name} R*-tree, best {count:,} pictures among {len(vectors):,} regions",
            f"NumPy scan {1000 * plain:.1f} ms, compiled scan {1000 * own:.1f} ms",
            "5 times as fast as NumPy, same answer" if has_target else "same answer",
            f"{1000 * taken:.1f} ms, {plain / taken:.1f} times; {'same' if same else 'another'} answer",
            same and (plain >= 5 * taken or not has_target),
        )

    return map(row, counts)


def many_regions(real: np.ndarray, count: int) -> np.ndarray:
    """Vectors that are spread like the real ones and are not copies of them.

    Each starts from a real region. Each of its groups then moves toward a different one of that region's
    nearest relatives, by a different amount.
    """
    random = np.random.default_rng(0)
    points = real.astype(np.float32)
    lengths = (points**2).sum(axis=1)
    relatives = np.concatenate(
        [
            np.argpartition(lengths - 2 * part @ points.T, RELATIVES, axis=1)[:, :RELATIVES]
            for part in np.array_split(points, 16)
        ]
    )
    starts = random.integers(len(real), size=count)
    made = np.empty((count, real.shape[1]), np.int8)
    for number in range(len(GROUPS)):
        features = points[:, group(number)]
        toward = features[relatives[starts, random.integers(RELATIVES, size=count)]]
        toward += random.random((count, 1), np.float32) * (features[starts] - toward)
        made[:, group(number)] = np.rint(toward)
    return made
