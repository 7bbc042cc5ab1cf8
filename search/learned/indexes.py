"""The sketches of the learned features."""

import numpy as np

from features.extractors.learned import EXTRACTOR
from features.vision.learned.likeness import joined
from features.vision.learned.vectors import unit
from search.indexes.segment import Rows
from search.indexes.sketches import projected

COLUMNS = 128


def _sum_of_parts(rows: Rows) -> np.ndarray:
    """It leans towards each of a picture's parts, however small."""
    return unit(unit(rows["parts"]).sum(axis=1))


LIKENESS = projected(EXTRACTOR, "likeness", 1, lambda rows: joined(rows["meaning"], rows["look"]), COLUMNS)
MEANING = projected(EXTRACTOR, "meaning", 1, lambda rows: unit(rows["meaning"]), COLUMNS)
LOOK = projected(EXTRACTOR, "look", 1, lambda rows: unit(rows["look"]), COLUMNS)
PARTS = projected(EXTRACTOR, "parts", 1, _sum_of_parts, COLUMNS)
