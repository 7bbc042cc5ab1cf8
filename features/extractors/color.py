"""The color histogram and the color layout."""

from features.extractors.base import Arrays, Extractor, Pooling
from features.vision.color_layout import FINEST, swatches
from features.vision.histograms import WORKING_SIDE, pack
from features.vision.palette import count_colors
from features.vision.picture import Picture


def measure(picture: Picture) -> Arrays:
    return {"counts": count_colors(picture, FINEST)}


def finish(measured: Arrays) -> Arrays:
    counts = measured["counts"]
    return {"histogram": pack(counts.sum(axis=(0, 1)))[None], "layout": swatches(counts)[None]}


def describe(picture: Picture) -> Arrays:
    return finish(measure(picture))


EXTRACTOR = Extractor("color", 1, describe, Pooling(WORKING_SIDE, measure, finish))
