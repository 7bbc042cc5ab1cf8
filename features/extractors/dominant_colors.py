from features.extractors.base import Arrays, Extractor
from features.vision.dominant_colors import dominant_colors
from features.vision.picture import Picture


def describe(picture: Picture) -> Arrays:
    colors, shares = dominant_colors(picture)
    return {"colors": colors[None], "shares": shares[None]}


EXTRACTOR = Extractor("dominant_colors", 1, describe)
