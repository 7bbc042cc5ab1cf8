"""A bounded stretch of a video, with the cheap measures that are taken of every frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numba
import numpy as np

from features.vision.cuts.comparison import distance, is_plain
from features.vision.cuts.miniature import HEIGHT, WIDTH

# Frames judged at a time, and frames kept on each side of them for comparison.
STRETCH, CONTEXT = 768, 96
# A plain frame within this many levels of black or white is blank.
BLANK_MARGIN = 32
# Grain and compression move a grey level by about this much.
GRAIN = 1.0


@dataclass(frozen=True, slots=True)
class Glimpse:
    time: float
    miniature: np.ndarray
    blanks_before: int


class Footage:
    """Frames that show something, in order. Blank ones are left out, and counted in `blanks_before`.

    `steps[i]` is how much the picture changed on the way into frame i, whatever its brightness and
    contrast: 0 for a repeated frame, about 0.7 for an unrelated one. `sharpness` is each frame's edge energy.
    """

    def __init__(self, glimpses: list[Glimpse]) -> None:
        self.times = np.array([glimpse.time for glimpse in glimpses])
        self.blanks_before = np.array([glimpse.blanks_before for glimpse in glimpses])
        self.frames = [glimpse.miniature for glimpse in glimpses]
        self.steps, self.sharpness = np.zeros((2, len(glimpses)))
        tone = np.zeros((HEIGHT // 2, WIDTH // 2), np.float32)
        for index, frame in enumerate(self.frames):
            self.steps[index], self.sharpness[index] = _measure(frame, tone)
        self.steps[0] = 0
        self._distances: dict[tuple[int, int], float] = {}

    def __len__(self) -> int:
        return len(self.frames)

    def distance(self, before: int, after: int) -> float:
        if (before, after) not in self._distances:
            self._distances[before, after] = distance(self.frames[before], self.frames[after])
        return self._distances[before, after]


def stretches(frames: Iterable[tuple[float, np.ndarray]]) -> Iterator[tuple[Footage, range]]:
    """Overlapping footage, each with the range of its frames that no other is to judge."""
    glimpses: list[Glimpse] = []
    blanks = first = 0
    for time, miniature in frames:
        if is_blank(miniature):
            blanks += 1
            continue
        glimpses.append(Glimpse(time, miniature, blanks))
        blanks = 0
        if len(glimpses) == first + STRETCH + CONTEXT:
            yield Footage(glimpses), range(first, first + STRETCH)
            glimpses, first = glimpses[-2 * CONTEXT :], CONTEXT
    if glimpses:
        yield Footage(glimpses), range(first, len(glimpses))


def is_blank(miniature: np.ndarray) -> bool:
    """Whether a frame is all black or all white."""
    if BLANK_MARGIN <= miniature.item(1, HEIGHT // 2, WIDTH // 2) <= 255 - BLANK_MARGIN:
        return False
    level = cv2.mean(miniature.reshape(-1, WIDTH))[0]
    return not BLANK_MARGIN <= level <= 255 - BLANK_MARGIN and is_plain(miniature)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _measure(frame: np.ndarray, tone: np.ndarray) -> tuple[float, float]:
    """The step from `tone`, which is then replaced by this frame's, and the frame's sharpness."""
    grey = np.empty((HEIGHT, WIDTH), np.float32)
    for y in range(HEIGHT):
        for x in range(WIDTH):
            grey[y, x] = np.float32(frame[0, y, x] + frame[1, y, x] + frame[2, y, x]) / np.float32(3)
    sharpness = np.float32(0)
    for y in range(HEIGHT - 1):
        for x in range(WIDTH - 1):
            down, right = grey[y + 1, x] - grey[y, x], grey[y, x + 1] - grey[y, x]
            sharpness += down * down + right * right
    coarse = np.empty(tone.size, np.float32)
    for y in range(HEIGHT // 2):
        upper, lower, row = grey[2 * y], grey[2 * y + 1], coarse[y * (WIDTH // 2) :]
        for x in range(WIDTH // 2):
            row[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) / np.float32(4)
    mean = np.float32(coarse.mean())
    spread = step = np.float32(0)
    for i in range(coarse.size):
        spread += abs(coarse[i] - mean)
    scale, previous = np.float32(1 / (spread / coarse.size + GRAIN)), tone.reshape(-1)
    for i in range(coarse.size):
        level = (coarse[i] - mean) * scale
        step += abs(level - previous[i])
        previous[i] = level
    return float(step / (2 * coarse.size)), float(sharpness / grey.size)
