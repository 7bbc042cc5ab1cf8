"""Runs cut detection over a video file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO, cast

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter

from catalog.video.reel import Reel, Span
from features.vision.cuts import find_boundaries, miniature
from features.vision.cuts.miniature import HEIGHT, TAPS, WIDTH


@dataclass(frozen=True)
class Cutting:
    """A video's shots, end to end from 0:00, and what could not be read of it."""

    shots: list[Span]
    damage: str


def find_shots(file: BinaryIO) -> Cutting:
    reel = Reel(file)
    scaler = VideoReformatter()
    miniatures: Iterator[tuple[float, np.ndarray]] = (
        (frame.time, miniature_of(frame.decoded, scaler)) for frame in reel.frames(draft=True)
    )
    starts = [0.0, *find_boundaries(miniatures)]
    return Cutting([Span(start, end) for start, end in pairwise([*starts, reel.duration])], reel.damage)


def miniature_of(frame: VideoFrame, scaler: VideoReformatter) -> np.ndarray:
    if frame.format.name not in ("yuv420p", "yuvj420p"):
        frame = scaler.reformat(
            frame,
            WIDTH * TAPS,
            HEIGHT * TAPS,
            "yuv420p",
            interpolation="POINT",
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
    luma, blue, red = (
        np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, -1) for plane in frame.planes
    )
    return miniature(luma, blue, red, frame.width, frame.color_range == ColorRange.JPEG)
