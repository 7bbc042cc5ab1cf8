"""Turns a decoded frame into what a screen shows: upright, in its true proportions and colors."""

from dataclasses import dataclass
from typing import BinaryIO

import cv2
import numpy as np
from av.sidedata.sidedata import Type
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from catalog.video.container import open_container, picture_track
from catalog.video.reel import Reel

HIGH_DYNAMIC_RANGE = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
UNSPECIFIED_COLORSPACE = 2
STANDARD_DEFINITION_LINES = 576
# Real pixels are between 1:3 and 3:1; a tag beyond this is a fault, and players ignore it.
MOST_OBLONG_PIXEL = 8
IDENTITY_MATRIX = (1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)


@dataclass(frozen=True)
class Display:
    """How a video's frames are shown. `matrix` is the track's display matrix (ISO 14496-12)."""

    stretched_width: int
    stretched_height: int
    matrix: tuple[int, ...]
    scaler: VideoReformatter

    @classmethod
    def of(cls, file: BinaryIO) -> "Display":
        """Decodes the first frame, so it raises Unreadable for any file that has none."""
        with open_container(file) as container:
            aspect = float(picture_track(container).sample_aspect_ratio or 1)
        if not 1 / MOST_OBLONG_PIXEL <= aspect <= MOST_OBLONG_PIXEL:
            aspect = 1.0
        frame = next(Reel(file).frames()).decoded
        tag = frame.side_data.get(Type.DISPLAYMATRIX)
        matrix = IDENTITY_MATRIX if tag is None else tuple(np.frombuffer(bytes(tag), np.int32).tolist())
        return cls(max(round(frame.width * aspect), 1), frame.height, matrix, VideoReformatter())

    @property
    def on_its_side(self) -> bool:
        return abs(self.matrix[1]) > abs(self.matrix[0])

    @property
    def size(self) -> tuple[int, int]:
        """The upright width and height."""
        size = (self.stretched_width, self.stretched_height)
        return size[::-1] if self.on_its_side else size

    def size_within(self, side: int) -> tuple[int, int]:
        """The size before turning, reduced if its longer side exceeds `side`."""
        factor = min(side / max(self.size), 1.0)
        return max(round(self.stretched_width * factor), 1), max(round(self.stretched_height * factor), 1)

    def rgb(self, frame: VideoFrame, side: int) -> np.ndarray:
        """The frame as upright (height, width, 3) uint8, at most `side` pixels a side."""
        pixels: np.ndarray = self.convert(frame, self.size_within(side), "rgb24").to_ndarray()
        if frame.interlaced_frame:  # Blending the two fields removes the comb along moving edges.
            pixels = cv2.GaussianBlur(pixels, (1, 3), 0)
        a, b, _, c, d = self.matrix[:5]
        if self.on_its_side:
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])

    def convert(self, frame: VideoFrame, size: tuple[int, int], layout: str) -> VideoFrame:
        """The frame, not yet turned, in BT.709 colors of standard dynamic range."""
        tone_mapped = frame.color_trc in HIGH_DYNAMIC_RANGE
        # Players take an untagged video for BT.709 if it is of high definition.
        untagged_hd = frame.colorspace == UNSPECIFIED_COLORSPACE and frame.height > STANDARD_DEFINITION_LINES
        return self.scaler.reformat(
            frame,
            *size,
            layout,
            src_colorspace=Colorspace.ITU709 if untagged_hd else None,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.JPEG if layout == "rgb24" else ColorRange.MPEG,
            dst_color_trc=ColorTrc.BT709 if tone_mapped else None,
            dst_color_primaries=ColorPrimaries.BT709 if tone_mapped else None,
            interpolation="AREA",
            threads=1,
        )
