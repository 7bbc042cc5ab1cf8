"""Seeded queries of every kind, for a synthetic library."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Query = dict[str, Any]
# From a generator and the number of items, whose ids run from 1, to a query.
Maker = Callable[[np.random.Generator, int], Query]

REAL = 100  # the first items are real photographs, whose pixels go with their descriptors
OTHERS_UP_TO = 100_000  # in a larger library, only the real items have objects and regions
COLORS = ("#3366cc", "#87ceeb", "#2e8b22", "#c81e1e", "#f0d030", "#8b5a2b", "#101010", "#f5f5f5", "#e08030")


def _by_example(clause: Query, rng: np.random.Generator, size: int) -> Query:
    return clause | {"item": int(rng.integers(1, size + 1))}


def _amounts(count: int, rng: np.random.Generator, size: int) -> Query:
    shares = rng.uniform(0.2, 0.9, count) / count
    colors = zip(rng.choice(COLORS, count, replace=False).tolist(), shares.round(2).tolist(), strict=True)
    return {"type": "color_amounts", "colors": [{"color": color, "share": share} for color, share in colors]}


def _painted(clause: str, grid: int, bands: int, rng: np.random.Generator, size: int) -> Query:
    """The top row or rows filled one way and, with two bands, the bottom ones another."""
    cells, height = [], max(grid // 4, 1)
    for top in (0, grid - height)[:bands]:
        fill: Query = {"color": str(rng.choice(COLORS))}
        if clause == "texture":
            fill = {"density": round(rng.uniform(0.1, 0.9), 2), "orientation": 45 * int(rng.integers(4))}
        cells += [{"row": top + row, "column": column, **fill} for row, column in np.ndindex(height, grid)]
    return {"type": clause, "grid": grid, "cells": cells}


WHOLE_PICTURE: dict[str, Maker] = {
    "`similar`": partial(_by_example, {"type": "similar"}),
    "`color_histogram`": partial(_by_example, {"type": "color_histogram"}),
    "`color_amounts`, one color": partial(_amounts, 1),
    "`color_amounts`, three colors": partial(_amounts, 3),
    "`color_layout` by example": partial(_by_example, {"type": "color_layout"}),
    "`color_layout` by example, 8×8": partial(_by_example, {"type": "color_layout", "grid": 8}),
    "`color_layout` painted, 2 of 4 cells": partial(_painted, "color_layout", 2, 1),
    "`color_layout` painted, 32 of 64 cells": partial(_painted, "color_layout", 8, 2),
    "`texture` by example": partial(_by_example, {"type": "texture"}),
    "`texture` by example, 4×4": partial(_by_example, {"type": "texture", "grid": 4}),
    "`texture` painted, 8 of 16 cells": partial(_painted, "texture", 4, 2),
    "`illumination`": partial(_by_example, {"type": "illumination"}),
    "`illumination` by `dct`": partial(_by_example, {"type": "illumination", "method": "dct"}),
    "`illumination` by `intersection`": partial(
        _by_example, {"type": "illumination", "method": "intersection"}
    ),
}


def in_batch(query: Query, number: int) -> Query:
    """Under a filter that keeps one item in a hundred of a synthetic library."""
    return {"type": "all", "clauses": [{"type": "filter", "collection": f"Batch {number % REAL}"}, query]}


def sky_and_grass(rng: np.random.Generator, size: int) -> Query:
    """Like the paper's example: one color above, another below, and an edge density."""
    density = {"row": 0, "column": 0, "density": round(rng.uniform(0.2, 0.8), 2)}
    edges = {"type": "texture", "grid": 1, "cells": [density]}
    return {"type": "all", "clauses": [_painted("color_layout", 2, 2, rng, size), edges]}


def words(rng: np.random.Generator, size: int) -> Query:
    return {"type": "keywords", "text": f"batch{rng.integers(REAL)}"}


def rare_word(rng: np.random.Generator, size: int) -> Query:
    return {"type": "keywords", "text": "rare"}


def _filtered(rng: np.random.Generator, size: int) -> Query:
    return {"type": "filter", "collection": f"Batch {rng.integers(REAL)}"}


def _either(rng: np.random.Generator, size: int) -> Query:
    return {"type": "any", "clauses": [_by_example({"type": "similar"}, rng, size) for _ in range(2)]}


def _without(unwanted: Maker, rng: np.random.Generator, size: int) -> Query:
    excluded = {"type": "not", "clause": unwanted(rng, size)}
    return {"type": "all", "clauses": [_by_example({"type": "similar"}, rng, size), excluded]}


def _by_real_example(clause: Query, rng: np.random.Generator, size: int) -> Query:
    return _by_example(clause, rng, REAL)


def unlike(rng: np.random.Generator, size: int) -> Query:
    """No index serves this one, so it measures every picture."""
    return {"type": "not", "clause": _by_example({"type": "similar"}, rng, size)}


COMBINED: dict[str, Maker] = {
    "`keywords` in 20 items": rare_word,
    "`keywords` in 1%": words,
    "`filter` that keeps 1%": _filtered,
    "`all` of two painted grids": sky_and_grass,
    "`similar` with a box": partial(_by_real_example, {"type": "similar", "box": [0.2, 0.2, 0.5, 0.5]}),
    "`any` of two `similar`": _either,
    "`similar` and `not` a word": partial(_without, rare_word),
    "`similar` and `not` a color": partial(_without, partial(_amounts, 1)),
    "`not` `similar`, alone": unlike,
}
PIXEL_SEARCHES: dict[str, Maker] = {
    "`regions`": partial(_by_real_example, {"type": "regions", "points": [[0.5, 0.5]]}),
    "`object`": partial(_by_real_example, {"type": "object", "box": [0.2, 0.2, 0.6, 0.6]}),
    "`copies`": partial(_by_real_example, {"type": "copies"}),
}
