"""Edge density and orientation with their layout, and the surface descriptor."""

from features.extractors.base import Arrays, Extractor
from features.vision.edge_layout import edge_layout
from features.vision.picture import Picture
from features.vision.surface import surface


def describe(picture: Picture) -> Arrays:
    return {"edges": edge_layout(picture)[None], "surface": surface(picture)[None]}


EXTRACTOR = Extractor("texture", 1, describe)
