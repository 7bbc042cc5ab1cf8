"""What a picture looks like as a whole: its colors and textures, and the outline of what it shows."""

from features.extractors.base import Arrays, Extractor
from features.vision.appearance import appearance
from features.vision.outline import outline
from features.vision.picture import Picture


def describe(picture: Picture) -> Arrays:
    return {"appearance": appearance(picture)[None], "outline": outline(picture)[None]}


EXTRACTOR = Extractor("appearance", 1, describe)
