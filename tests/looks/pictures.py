"""Pictures whose right answers are plain to see."""

import cv2
import numpy as np

SKY, GRASS, SAND, GREY = (120, 170, 225), (85, 125, 50), (215, 190, 140), (128, 128, 128)
BLUE, YELLOW, RED = (0, 0, 255), (255, 255, 0), (200, 30, 30)


def bands(*colors, side=96):
    """Equal horizontal bands, from the top."""
    rows = np.array(colors, np.uint8)[np.arange(side) * len(colors) // side]
    return np.repeat(rows[:, None], side, axis=1)


def as_rgb(grey):
    return np.repeat(np.clip(grey, 0, 255).astype(np.uint8)[..., None], 3, axis=2)


def stripes(degrees, period=12, side=256):
    """Stripes that run at this angle, counter-clockwise as seen on screen."""
    y, x = np.mgrid[:side, :side]
    across = x * np.sin(np.radians(degrees)) + y * np.cos(np.radians(degrees))
    return as_rgb(128 + 100 * np.sin(2 * np.pi * across / period))


def blotches(seed, size=(96, 72), cells=6):
    """Smooth random colors, with a little grain."""
    rng = np.random.default_rng(seed)
    smooth = cv2.resize(rng.uniform(20, 235, (cells, cells, 3)), size, interpolation=cv2.INTER_CUBIC)
    return np.clip(smooth + rng.normal(0, 3, smooth.shape), 0, 255).astype(np.uint8)


def relit(rgb, gains):
    return np.rint(rgb * np.array(gains)).astype(np.uint8)
