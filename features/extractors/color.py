"""The color histogram and the color layout."""

from features.extractors.base import Arrays, Extractor
from features.vision.color_layout import swatches
from features.vision.histograms import pack
from features.vision.palette import count_colors
from features.vision.picture import Picture


def describe(picture: Picture) -> Arrays:
    counts = count_colors(picture)
    return {"histogram": pack(counts.sum(axis=(0, 1)))[None], "layout": swatches(counts)[None]}


EXTRACTOR = Extractor("color", 1, describe)
