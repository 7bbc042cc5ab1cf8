"""Pictures whose regions are known."""

import cv2
import numpy as np

from features.extractors.regions import describe, regions_in
from features.vision.picture import Picture

RED, GREEN, BLUE, YELLOW, GREY = (200, 30, 30), (50, 150, 60), (40, 70, 200), (235, 210, 50), (150, 150, 150)
SIZE = (240, 320)


def figure(name, centre=(0.5, 0.5), radius=0.25, angle=0.0, size=SIZE):
    """The mask of a disc, square, triangle, star or bar. `radius` is a fraction of the height."""
    corners = {"disc": 64, "square": 4, "triangle": 3, "star": 10, "bar": 4}[name]
    outline = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
    if name == "star":
        outline[::2] *= 0.5
    if name == "bar":
        outline = 1.3 * outline.real + 0.35j * outline.imag
    outline = outline * np.exp(1j * np.radians(angle)) * radius * size[0] + complex(
        centre[0] * size[1], centre[1] * size[0]
    )
    points = np.column_stack([outline.real, outline.imag]).round().astype(np.int32)
    return cv2.fillPoly(np.zeros(size, np.uint8), [points], 1).astype(bool)


def pattern(name, color, angle=0.0, period=7, size=SIZE):
    """Stripes, dots or grain around a mean color."""
    y, x = np.mgrid[: size[0], : size[1]]
    phase = (x + 1j * y) * np.exp(1j * np.radians(angle)) * 2 * np.pi / period
    relief = {
        "stripes": np.sin(phase.real),
        "dots": 1.4 * np.sin(phase.real) * np.sin(phase.imag),
        "grain": np.random.default_rng(0).uniform(-1.2, 1.2, size),
    }[name]
    return (np.array(color) * (1 + 0.27 * relief[..., None])).clip(0, 255).astype(np.uint8)


def painted(ground, *layers, size=SIZE):
    """Each layer is a mask with a color or a pattern."""
    picture = np.array(np.broadcast_to(ground, (*size, 3)), np.uint8)
    for mask, paint in layers:
        picture[mask] = np.broadcast_to(paint, picture.shape)[mask]
    return picture


def sketch(*layers):
    """The layers on a transparent ground, as RGBA."""
    opaque = np.any([np.zeros(SIZE, bool), *(mask for mask, _ in layers)], axis=0)
    return np.dstack([painted((0, 0, 0), *layers), opaque.astype(np.uint8) * 255])


def regions_of(rgb):
    return regions_in(describe(Picture(rgb)))
