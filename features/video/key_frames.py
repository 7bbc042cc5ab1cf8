"""Chooses the frames that stand for each shot."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import numpy as np
from av.video.reformatter import VideoReformatter

from catalog.video.display import Display
from catalog.video.reel import Frame, Reel, Span
from catalog.video.stills import PREVIEW_SIDE, StoredFrame, key_frame_prefix, store_frame
from features.video.cutting import miniature_of
from features.vision.cuts.comparison import looks_new
from features.vision.cuts.footage import is_blank

# A shot is looked at this often, in seconds, but at most this many times.
INTERVAL = 2.5
MOST_LOOKS = 999


@dataclass(frozen=True)
class Look:
    time: float
    frame: Frame
    miniature: np.ndarray


def store_key_frames(file: BinaryIO, sha256: str, shots: Sequence[Span]) -> Iterator[list[StoredFrame]]:
    """Each shot's key frames: its middle frame, then in order of time those that show something else."""
    display, scaler = Display.of(file), VideoReformatter()
    times = [time for shot in shots for time in _moments(shot)]
    looks = (
        Look(time, frame, miniature_of(frame.decoded, scaler))
        for time, frame in zip(times, Reel(file).frames_at(times), strict=True)
    )
    for shot in shots:
        prefix, count = key_frame_prefix(sha256, shot), len(_moments(shot))
        stored = [
            store_frame(
                f"{prefix}{look.time * 1000:.0f}", look.time, display.rgb(look.frame.decoded, PREVIEW_SIDE)
            )
            for look in _one_of_each_view(islice(looks, count), shot.middle)
        ]
        middle = min(stored, key=lambda frame: abs(frame.time - shot.middle))
        yield [middle, *(frame for frame in stored if frame is not middle)]


def _moments(shot: Span) -> list[float]:
    """The middles of an odd number of equal parts."""
    count = min(math.ceil(shot.duration / INTERVAL) | 1, MOST_LOOKS)
    return [shot.start + (part + 0.5) * shot.duration / count for part in range(count)]


def _one_of_each_view(looks: Iterable[Look], middle: float) -> Iterator[Look]:
    """From each run of looks that are alike, the one nearest the middle. Blank ones count only if all are."""
    first = best = None
    for look in looks:
        if first is None or best is None:
            first = best = look
        elif is_blank(look.miniature) != is_blank(first.miniature):
            if is_blank(first.miniature):
                first = best = look
        elif looks_new(first.miniature, look.miniature) and not is_blank(look.miniature):
            yield best
            first = best = look
        elif abs(look.time - middle) < abs(best.time - middle):
            best = look
    if best:
        yield best
