"""What a surface is made of: the descriptor behind texture search by example.

At four scales it holds the completed local binary pattern (Guo, Zhang and Zhang: the signs and the sizes of
a pixel's differences from its ring), the spread of local tones, and how strongly one direction rules. None
of these changes when the surface is turned, and neither does its mean color. Descriptors are compared by L1 distance.
"""

import cv2
import numpy as np

from features.vision.binary_patterns import BY_RUN_LENGTH, codes, ring
from features.vision.histograms import WORKING_SIDE, count_codes, joined, roots
from features.vision.palette import oklab
from features.vision.picture import Picture


def surface(picture: Picture) -> np.ndarray:
    """The descriptor: (896,) uint8. Each part's factor is its weight in the distance."""
    small = picture.within(WORKING_SIDE)
    scales = [(small.grey, small.visible, 1)]
    scales += [(cv2.GaussianBlur(level.grey, (3, 3), 0), level.visible, 3) for level in small.pyramid(3)]
    color = oklab(np.array(cv2.mean(small.rgb, small.visible.view(np.uint8))[:3])) + np.array([0, 0.5, 0.5])
    parts = [
        *(60 * roots(_completed_patterns(*scale)) for scale in scales),
        *(240 * roots(_tones(grey, visible)) for grey, visible, _ in scales),
        [180 * _directedness(grey, visible) for grey, visible, _ in scales],
        np.repeat(255 * color, 7),  # a byte is too short for the weight that the mean color deserves
    ]
    return joined(parts)


def _completed_patterns(grey: np.ndarray, visible: np.ndarray, radius: int) -> np.ndarray:
    """The joint histogram of sign pattern, size pattern and whether the pixel is bright: 200 bins."""
    neighbors, mask = ring(grey, radius), visible.view(np.uint8)
    sizes = [cv2.absdiff(neighbor, grey) for neighbor in neighbors]
    usual_size = int(sum(cv2.mean(size, mask)[0] for size in sizes) / len(sizes))
    sign_class = cv2.LUT(codes(neighbor > grey for neighbor in neighbors), BY_RUN_LENGTH)
    size_class = cv2.LUT(codes(size > usual_size for size in sizes), BY_RUN_LENGTH)
    bright = grey > int(cv2.mean(grey, mask)[0])
    return count_codes((sign_class * 10 + size_class) * 2 + bright, visible, 200)


def _tones(grey: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """The histogram of each pixel's difference from its surroundings, in half standard deviations."""
    plane = grey.astype(np.float32)
    detail = plane - cv2.blur(plane, (15, 15))
    deviation = cv2.meanStdDev(detail, mask=visible.view(np.uint8))[1].item()
    return count_codes(np.clip(detail * (2 / (deviation + 0.1)) + 8, 0, 15).astype(np.uint8), visible, 16)


def _directedness(grey: np.ndarray, visible: np.ndarray) -> float:
    """The coherence of the structure tensor: 0 for sand, 1 for stripes."""
    dx, dy = ((derivative * visible).astype(np.float32).ravel() for derivative in cv2.spatialGradient(grey))
    return float(np.hypot(dx @ dx - dy @ dy, 2 * dx @ dy) / (dx @ dx + dy @ dy + 1))
