"""The color and texture of overlapping parts of a picture."""

from features.extractors.base import Arrays, Extractor
from features.vision.picture import Picture
from features.vision.subwindows import subwindows


def describe(picture: Picture) -> Arrays:
    return {"windows": subwindows(picture)[None]}


EXTRACTOR = Extractor("subwindows", 1, describe)
