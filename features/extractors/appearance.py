"""What a picture looks like as a whole: its colors and textures, the outline of what it shows, its surface."""

from features.extractors.base import Arrays, Extractor
from features.vision.appearance import appearance
from features.vision.outline import outline
from features.vision.picture import Picture
from features.vision.surface import surface


def describe(picture: Picture) -> Arrays:
    return {
        "appearance": appearance(picture)[None],
        "outline": outline(picture)[None],
        "surface": surface(picture)[None],
    }


EXTRACTOR = Extractor("appearance", 1, describe)
