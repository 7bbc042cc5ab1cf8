"""The sketches of the whole-picture descriptors."""

from functools import partial

import numpy as np

from features.extractors import appearance, color, illumination, subwindows, texture
from features.vision.color_amounts import neighborhood_volumes
from features.vision.color_layout import broad_roots
from features.vision.color_moments import moments
from features.vision.edge_layout import grid_cells
from features.vision.histograms import LAYOUT_GRIDS
from features.vision.subwindows import typical_windows
from search.indexes.segment import Rows
from search.indexes.sketches import columnar, projected


def _layout(grid: int, rows: Rows) -> np.ndarray:
    return broad_roots(rows["layout"], grid)


def _edges(grid: int, rows: Rows) -> np.ndarray:
    return grid_cells(rows["edges"], grid)


HISTOGRAM = projected(color.EXTRACTOR, "histogram", 2, lambda rows: rows["histogram"], slack=2)
AMOUNTS = columnar(
    color.EXTRACTOR, "amounts", 1, lambda rows: neighborhood_volumes(rows["histogram"]), by_column=True
)
MOMENTS = columnar(color.EXTRACTOR, "moments", 2, lambda rows: moments(rows["layout"]))
LAYOUTS = {
    grid: projected(color.EXTRACTOR, f"layout{grid}", 2, partial(_layout, grid)) for grid in LAYOUT_GRIDS
}

EDGE_CELLS = columnar(
    texture.EXTRACTOR, "cells", 2, lambda rows: rows["edges"].reshape(len(rows["edges"]), -1)
)
EDGES = {
    grid: projected(texture.EXTRACTOR, f"edges{grid}", 2, partial(_edges, grid), for_l1=True)
    for grid in LAYOUT_GRIDS
}

SURFACE = projected(appearance.EXTRACTOR, "surface", 2, lambda rows: rows["surface"], for_l1=True)
LIKENESS = projected(
    appearance.EXTRACTOR,
    "likeness",
    2,
    lambda rows: np.hstack([rows["appearance"], rows["outline"]]),
    for_l1=True,
)
WINDOWS = columnar(subwindows.EXTRACTOR, "typical", 1, lambda rows: typical_windows(rows["windows"]))

RATIOS = projected(illumination.EXTRACTOR, "ratios", 2, lambda rows: rows["ratios"], for_l1=True, slack=3)
DCT = projected(illumination.EXTRACTOR, "dct", 2, lambda rows: rows["dct"])
CHROMATICITY = projected(
    illumination.EXTRACTOR, "chromaticity", 2, lambda rows: rows["chromaticity"], slack=3
)
