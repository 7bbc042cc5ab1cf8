"""The sketches of the whole-picture descriptors."""

from functools import partial

import numpy as np

from features.extractors import appearance, color, illumination, texture
from features.vision.color_layout import broad_roots
from features.vision.color_moments import moments
from features.vision.edge_layout import grid_cells
from features.vision.histograms import LAYOUT_GRIDS
from search.indexes.segment import Rows
from search.indexes.sketches import columnar, projected


def _layout(grid: int, rows: Rows) -> np.ndarray:
    return broad_roots(rows["layout"], grid)


def _edges(grid: int, rows: Rows) -> np.ndarray:
    return grid_cells(rows["edges"], grid)


HISTOGRAM = projected(color.EXTRACTOR, "histogram", 1, lambda rows: rows["histogram"])
BINS = columnar(color.EXTRACTOR, "bins", 1, lambda rows: rows["histogram"])
MOMENTS = columnar(color.EXTRACTOR, "moments", 1, lambda rows: moments(rows["layout"]))
LAYOUTS = {grid: projected(color.EXTRACTOR, f"layout{grid}", 1, partial(_layout, grid)) for grid in (1, 2, 4)}
LAYOUTS[8] = LAYOUTS[4]  # a sketch has no room for finer detail

EDGE_CELLS = columnar(
    texture.EXTRACTOR, "cells", 1, lambda rows: rows["edges"].reshape(len(rows["edges"]), -1)
)
EDGES = {
    grid: projected(texture.EXTRACTOR, f"edges{grid}", 1, partial(_edges, grid)) for grid in LAYOUT_GRIDS
}

SURFACE = projected(appearance.EXTRACTOR, "surface", 1, lambda rows: rows["surface"])
LIKENESS = projected(
    appearance.EXTRACTOR, "likeness", 1, lambda rows: np.hstack([rows["appearance"], rows["outline"]])
)

RATIOS = projected(illumination.EXTRACTOR, "ratios", 1, lambda rows: rows["ratios"])
DCT = projected(illumination.EXTRACTOR, "dct", 1, lambda rows: rows["dct"])
CHROMATICITY = projected(illumination.EXTRACTOR, "chromaticity", 1, lambda rows: rows["chromaticity"])
