"""From the catalogue's pixels to the pictures that extractors take."""

import numpy as np

from catalog.images.decoding import Pixels
from catalog.images.renditions import load_preview
from features.vision.picture import Picture


def to_picture(pixels: Pixels) -> Picture:
    # Copies, because Numba compiles each kernel a second time for read-only arrays.
    mask = None if pixels.mask is None else np.asarray(pixels.mask).view(np.uint8) > 0
    return Picture(np.array(pixels.rgb), mask, max(pixels.width, pixels.height) / max(pixels.rgb.size))


def stored_picture(key: str, width: int, height: int) -> Picture:
    """The picture of a still, whose item has that size."""
    return to_picture(load_preview(key, width, height))
