"""A picture at the sizes that the networks take. Nothing is cropped away."""

import math

import numpy as np
from PIL import Image

from features.vision.picture import Picture

SIGLIP_SIDE = 224
PATCH = 14
# Rows and columns of DINOv2's patches. There are few shapes, so that pictures can share a batch.
GRIDS = ((12, 21), (14, 18), (16, 16), (18, 14), (21, 12))


def for_siglip(picture: Picture) -> np.ndarray:
    return _resized(picture, SIGLIP_SIDE, SIGLIP_SIDE, Image.Resampling.BILINEAR)


def for_dino(picture: Picture) -> np.ndarray:
    rows, columns = min(
        GRIDS, key=lambda grid: abs(math.log(grid[0] * picture.width / grid[1] / picture.height))
    )
    return _resized(picture, columns * PATCH, rows * PATCH, Image.Resampling.BICUBIC)


def _resized(picture: Picture, width: int, height: int, method: Image.Resampling) -> np.ndarray:
    # Pillow's filters, which the networks' own preprocessing uses, smooth more than OpenCV's.
    return np.asarray(Image.fromarray(picture.rgb).resize((width, height), method))
