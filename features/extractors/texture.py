"""Edge density and orientation, with their layout."""

from features.extractors.base import Arrays, Extractor, Pooling
from features.vision.edge_layout import edge_layout, sum_edges
from features.vision.histograms import WORKING_SIDE
from features.vision.picture import Picture


def measure(picture: Picture) -> Arrays:
    return {"sums": sum_edges(picture)}


def finish(measured: Arrays) -> Arrays:
    return {"edges": edge_layout(measured["sums"])[None]}


def describe(picture: Picture) -> Arrays:
    return finish(measure(picture))


EXTRACTOR = Extractor("texture", 1, describe, Pooling(WORKING_SIDE, measure, finish))
