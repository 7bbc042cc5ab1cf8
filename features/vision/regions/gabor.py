"""Gabor energies (section 2, equation 2)."""

import cv2
import numpy as np

SCALES = 3  # section 2
ORIENTATIONS = 4  # section 2
WAVELENGTH = 3.5  # pixels; each further scale is the same filter on a picture half the size
ENERGY_WINDOW = (5, 5)  # X and Y of equation 2
NOISE = 0.15  # the energy of a smooth surface in an ordinary JPEG


def gabor_magnitudes(luminance: np.ndarray) -> np.ndarray:
    """|GI| of a float32 picture at its own scale, as (4, height, width)."""
    return np.stack(
        [
            cv2.magnitude(cv2.filter2D(luminance, -1, even), cv2.filter2D(luminance, -1, odd))
            for even, odd in _BANK
        ]
    )


def gabor_energies(luminance: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Equation 2 for the whole bank, as (12, height, width) at `size`, which is (width, height)."""
    energies = []
    for _ in range(SCALES):
        energies += [
            cv2.resize(cv2.blur(plane, ENERGY_WINDOW), size) for plane in gabor_magnitudes(luminance)
        ]
        luminance = cv2.pyrDown(luminance)
    return np.stack(energies)


def _gabor_pair(angle: float) -> tuple[np.ndarray, np.ndarray]:
    y, x = np.mgrid[-4:5, -4:5]
    envelope = np.exp(-(x**2 + y**2) / (2 * (WAVELENGTH / 2.4) ** 2))
    envelope /= envelope.sum()
    wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / WAVELENGTH)
    kernel = envelope * (wave - (envelope * wave).sum())  # no response to flat light
    return kernel.real.astype(np.float32), kernel.imag.astype(np.float32)


_BANK = [_gabor_pair(np.pi * step / ORIENTATIONS) for step in range(ORIENTATIONS)]
