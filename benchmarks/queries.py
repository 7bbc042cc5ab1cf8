"""Seeded queries of every whole-picture kind."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Query = dict[str, Any]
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


# From a generator and the number of items, whose ids run from 1, to a query.
WHOLE_PICTURE: dict[str, Callable[[np.random.Generator, int], Query]] = {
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
