"""Finds where shots begin, in one pass and in constant memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from features.vision.cuts.abrupt import SHORTEST_SHOT, find_cuts
from features.vision.cuts.dissolves import find_dissolves
from features.vision.cuts.footage import stretches


def find_boundaries(frames: Iterable[tuple[float, np.ndarray]]) -> Iterator[float]:
    """The time at which each shot but the first begins, given every frame's time and `miniature`.

    After a cut or a fade that is the first frame to show the new shot; in a dissolve, the middle frame.
    """
    start = None
    for footage, judged in stretches(frames):
        if start is None:
            start = footage.times[0]
        cuts = find_cuts(footage)
        for index in sorted(cuts + find_dissolves(footage, cuts)):
            if index in judged and footage.times[index] - start >= SHORTEST_SHOT:
                start = footage.times[index]
                yield float(start)
