"""A picture's regions: their label map, feature vectors and adjacency graph."""

from features.extractors.base import Arrays, Extractor
from features.vision.picture import Picture
from features.vision.regions.description import Regions, describe_regions
from features.vision.regions.label_map import to_png
from features.vision.regions.segmentation import segment


def describe(picture: Picture) -> Arrays:
    labels = segment(picture)
    return {"labels": to_png(labels), **vars(describe_regions(picture, labels))}


def regions_in(arrays: Arrays) -> Regions:
    return Regions(arrays["vectors"], arrays["neighbours"], arrays["centres"], arrays["textured"])


EXTRACTOR = Extractor("regions", 3, describe)
