"""What every extractor is given."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from features.vision.geometry import Box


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

    def within(self, side: int) -> "Picture":
        """This picture, reduced if its longer side exceeds `side`."""
        factor = min(side / max(self.width, self.height), 1.0)
        return self.resized(max(round(self.width * factor), 1), max(round(self.height * factor), 1))

    def resized(self, width: int, height: int) -> "Picture":
        """This picture at exactly that size. Extractors that ask for the same size share one result."""
        size = (width, height)
        if size == (self.width, self.height):
            return self
        if size not in self._sizes:
            self._sizes[size] = Picture(
                _resize(self.rgb, size),
                None if self.mask is None else _resize(self.mask.astype(np.uint8) * 255, size) > 127,
                self.zoom * max(self.width, self.height) / max(size),
            )
        return self._sizes[size]

    def crop(self, box: Box) -> "Picture":
        window = box.pixels(self.width, self.height)
        mask = None if self.mask is None else np.ascontiguousarray(self.mask[window])
        return Picture(np.ascontiguousarray(self.rgb[window]), mask, self.zoom)


def _resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
