"""The descriptors that a change of light leaves alone."""

from features.extractors.base import Arrays, Extractor
from features.vision.chromaticity import chromaticity_histogram, dct_vector, packed_histogram
from features.vision.color_ratios import miniature, ratio_histograms
from features.vision.picture import Picture


def describe(picture: Picture) -> Arrays:
    histogram = chromaticity_histogram(picture)
    return {
        "chromaticity": packed_histogram(histogram)[None],
        "dct": dct_vector(histogram)[None],
        "ratios": ratio_histograms(picture)[None],
        "miniature": miniature(picture)[None],
    }


EXTRACTOR = Extractor("illumination", 2, describe)
