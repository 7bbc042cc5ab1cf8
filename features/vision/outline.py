"""The shape of what a picture shows: where its edges lie, and which way they run.

Like a histogram of oriented gradients, but each cell keeps the first Fourier harmonics of its histogram.
They need no bins, and what all cells have in common is easily taken out. That leaves the object, and drops
much of the clutter around it. Descriptors are compared by L1 distance.
"""

from functools import cache

import cv2
import numpy as np

from features.vision.histograms import joined, l1_distances
from features.vision.picture import Picture

_SIDE = 96
_GRID = 7
_HARMONIC_WEIGHTS = np.array([0.3, 0.8, 1.0, 0.4, 0.7])
# A gradient this strong (Sobel) counts half as much as any can, so that faint outlines count too.
_HALF_STRENGTH = 100
_MEAN_SIZE = 10  # of a stored value, around 128. It weighs this descriptor against `appearance`.
_MIRROR_COST = 100


def outline(picture: Picture) -> np.ndarray:
    """The descriptor: (448,) uint8."""
    gradient = _color_gradient(picture.resized(_SIDE, _SIDE).rgb)
    strength = np.abs(gradient)
    direction = gradient / (strength + 1e-6)
    planes = [(strength / (strength + _HALF_STRENGTH)).astype(np.complex64)]
    while len(planes) < len(_HARMONIC_WEIGHTS):
        planes.append(planes[-1] * direction)
    cells = _pooling() @ np.array(planes) @ _pooling().T

    common = cells.mean(axis=(1, 2), keepdims=True)
    common[1:] /= 2  # a direction that rules everywhere still says something
    from_center = np.exp(-0.8 * np.linspace(-1, 1, _GRID) ** 2)
    cells = (cells - common) * _HARMONIC_WEIGHTS[:, None, None] * np.outer(from_center, from_center)
    values = np.concatenate([cells.real, cells.imag[1:]])
    return joined([128 + np.clip(_MEAN_SIZE * values / (np.abs(values).mean() + 1e-4), -127, 127)])


def outline_distances(outlines: np.ndarray, model: np.ndarray) -> np.ndarray:
    """The distance from each of (n, 448) outlines to a model, whichever way it faces."""
    # A mirror image is a little further than a copy.
    return np.minimum(l1_distances(outlines, model), l1_distances(outlines, mirrored(model)) + _MIRROR_COST)


def facing(outlines: np.ndarray, model: np.ndarray) -> np.ndarray:
    """The outlines, each mirrored if that brings it nearer to the model."""
    turned = l1_distances(outlines, mirrored(model)) < l1_distances(outlines, model)
    return np.where(turned[:, None], mirrored(outlines), outlines)


def mirrored(outlines: np.ndarray) -> np.ndarray:
    """The descriptors, (…, 448), that the pictures would have if flipped from left to right."""
    source, negated = _mirroring()
    # Bytes wrap, so a product with 255 turns 128 + v into 128 - v.
    return outlines.take(source, axis=-1) * negated


@cache
def _mirroring() -> tuple[np.ndarray, np.ndarray]:
    signs = (-1) ** np.arange(len(_HARMONIC_WEIGHTS))  # a gradient's angle φ becomes 180° - φ
    signs = np.repeat(np.concatenate([signs, -signs[1:]]), _GRID**2)
    source = np.arange(len(signs)).reshape(-1, _GRID)[:, ::-1].ravel()
    padding = np.arange(len(signs), len(joined([signs])))
    return np.concatenate([source, padding]), np.concatenate([signs, padding * 0]).astype(np.uint8)


@cache
def _pooling() -> np.ndarray:
    """(cells, pixels) weights along one axis. Cells overlap, so that a small shift changes little."""
    positions = (np.arange(_SIDE) + 0.5) * _GRID / _SIDE - 0.5
    weights = np.maximum(1 - np.abs(positions - np.arange(_GRID)[:, None]), 0)
    return (weights * _GRID / _SIDE).astype(np.complex64)


def _color_gradient(rgb: np.ndarray) -> np.ndarray:
    """At each pixel, dx + i dy of the channel that changes most."""
    red, green, blue = (
        np.stack(cv2.spatialGradient(channel), axis=-1).astype(np.float32).view(np.complex64)[..., 0]
        for channel in cv2.split(rgb)
    )
    stronger = np.where(np.abs(red) > np.abs(green), red, green)
    return np.where(np.abs(blue) > np.abs(stronger), blue, stronger)
