"""What every extractor is given."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from features.vision.geometry import Box

# Halving drops an odd last row or column, which is negligible only on a side at least this long.
_SHORTEST_UNEVEN_HALVING = 256


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright sRGB picture at working size: from 1 to 1,024 pixels a side, never enlarged.

    `rgb` is (height, width, 3) uint8, with anything transparent flattened onto a plain ground.
    `mask` is (height, width) bool, true where the picture is opaque, or None if all of it is.
    `zoom` is the number of the original's pixels that one pixel here spans.
    """

    rgb: np.ndarray
    mask: np.ndarray | None = None
    zoom: float = 1.0
    _sizes: dict[tuple[int, int], "Picture"] = field(default_factory=dict, init=False, repr=False)

    @property
    def height(self) -> int:
        return self.rgb.shape[0]

    @property
    def width(self) -> int:
        return self.rgb.shape[1]

    @cached_property
    def grey(self) -> np.ndarray:
        """Luminance, 0.299 R + 0.587 G + 0.114 B, as (height, width) uint8."""
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def visible(self) -> np.ndarray:
        """The pixels to describe, as (height, width) bool: the opaque ones, or all if none is."""
        if self.mask is None or not self.mask.any():
            return np.ones((self.height, self.width), bool)
        return self.mask

    def within(self, side: int) -> "Picture":
        """This picture, reduced if its longer side exceeds `side`."""
        factor = min(side / max(self.width, self.height), 1.0)
        return self.resized(max(round(self.width * factor), 1), max(round(self.height * factor), 1))

    def scaled_to(self, side: int, shortest: int) -> "Picture":
        """This picture, reduced or enlarged to a longer side of `side`, and stretched if it is a sliver."""
        factor = side / max(self.width, self.height)
        return self.resized(
            max(round(self.width * factor), shortest), max(round(self.height * factor), shortest)
        )

    def resized(self, width: int, height: int) -> "Picture":
        """This picture at exactly that size. Extractors that ask for the same size share one result."""
        size = (width, height)
        if size == (self.width, self.height):
            return self
        if size not in self._sizes:
            # OpenCV halves many times faster than it reduces by other factors, and the halves are shared.
            halve = _can_halve(self.width, width) and _can_halve(self.height, height)
            self._sizes[size] = self._half.resized(*size) if halve else self._part_resized(np.s_[:, :], size)
        return self._sizes[size]

    def pyramid(self, levels: int) -> list["Picture"]:
        """This picture and its successive halves."""
        if levels == 1:
            return [self]
        return [self, *self.resized(max(self.width // 2, 1), max(self.height // 2, 1)).pyramid(levels - 1)]

    def crop(self, box: Box) -> "Picture":
        window = box.pixels(self.width, self.height)
        mask = None if self.mask is None else np.ascontiguousarray(self.mask[window])
        return Picture(np.ascontiguousarray(self.rgb[window]), mask, self.zoom)

    @cached_property
    def _half(self) -> "Picture":
        width, height = self.width // 2, self.height // 2
        return self._part_resized(np.s_[: 2 * height, : 2 * width], (width, height))

    def _part_resized(self, part: tuple[slice, slice], size: tuple[int, int]) -> "Picture":
        return Picture(
            _resize(self.rgb[part], size),
            None if self.mask is None else _resize(self.mask[part].astype(np.uint8) * 255, size) > 127,
            self.zoom * max(self.width, self.height) / max(size),
        )


def _can_halve(side: int, wanted: int) -> bool:
    return side >= 2 * wanted and (side % 2 == 0 or side >= _SHORTEST_UNEVEN_HALVING)


def _resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    enlarging = size[0] >= pixels.shape[1] and size[1] >= pixels.shape[0]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR if enlarging else cv2.INTER_AREA)
