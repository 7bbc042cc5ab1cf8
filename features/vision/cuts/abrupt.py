"""Boundaries between two frames: cuts, jump cuts, and fades, whose blank frames the footage leaves out."""

import cv2
import numpy as np

from features.vision.cuts.comparison import (
    NOTICEABLE_AREA,
    PLAIN_CONTRAST,
    displacement,
    moved_cells,
    one_sidedness,
    unchanged_share,
)
from features.vision.cuts.footage import Footage

# Frames further apart than this show different scenes, unless their neighbors are nearly as far apart.
NEW_SCENE = 0.45
ABOVE_MOTION = 0.18
# Shots of one set are nearer than that. Their cut counts if it is this many times the steps around it.
SIMILAR_SCENE = 0.35
SIMILAR_RATIO = 2.0
# Amid motion this fast, a frame that leaves this share of the picture as it was is no cut.
BUSY = 0.2
LEFT_AS_IT_WAS = 0.3
# A step is looked into if it is this many times the steps around it, or so large that it may hide a cut.
SUSPECT_RATIO = 1.5
SMALLEST_STEP = 0.04
FAST_STEP = 0.3
# A jump cut stands out more, and moves something in a larger share of the rows than subtitles take.
JUMP_RATIO = 3.5
JUMP_ROWS = 1 / 3
# A change more one-sided than this may be a light's or a caption's, and must move edges to be a cut.
LIGHT_ONE_SIDEDNESS = 0.7
FLASH_ONE_SIDEDNESS = 0.9
# In seconds: how far around a step its usual size is read, the longest flash, and the shortest shot.
NEIGHBORHOOD = 0.35
LONGEST_FLASH = 0.35
SHORTEST_SHOT = 0.15
# The fewest frames on each side of a step that it is compared with.
NEIGHBORS = 4


def find_cuts(footage: Footage) -> list[int]:
    """The frames that begin a new shot."""
    cuts: list[int] = []
    resume = 1
    for index in _suspects(footage):
        if index >= resume and _is_cut(footage, index):
            if (recovery := _recovery(footage, index)) is not None:
                resume = recovery + 1
            elif not _ends_a_flash(footage, index):
                cuts.append(index)
    return cuts


def _suspects(footage: Footage) -> list[int]:
    """A sieve that most frames do not pass, and every frame that `_is_cut` could accept does."""
    steps, around = footage.steps, np.pad(footage.steps, 1)
    spikes = steps >= np.clip(SUSPECT_RATIO * np.minimum(around[:-2], around[2:]), SMALLEST_STEP, FAST_STEP)
    return np.flatnonzero(
        spikes | (footage.blanks_before > 0) | (footage.sharpness < PLAIN_CONTRAST)
    ).tolist()


def _is_cut(footage: Footage, index: int) -> bool:
    if footage.blanks_before[index]:
        return not _same_scene(footage, index - 1, index)
    step = footage.steps[index]
    if step < SMALLEST_STEP:  # Steps do not see one plain color follow another.
        return _is_new_scene(footage, index)
    usual = _usual_step(footage, index)
    if step >= min(SUSPECT_RATIO * usual, FAST_STEP) and _is_new_scene(footage, index):
        return not _is_something_passing(footage, index)
    if step >= SIMILAR_RATIO * usual and _is_similar_scene(footage, index):
        return True
    return step >= JUMP_RATIO * usual and _is_jump(footage, index)


def _is_new_scene(footage: Footage, index: int) -> bool:
    change = footage.distance(index - 1, index)
    return change > NEW_SCENE and change > _usual_distance(footage, index) + ABOVE_MOTION


def _is_similar_scene(footage: Footage, index: int) -> bool:
    """A smaller change counts if no light made it, it lasts, and it dwarfs the motion on both sides."""
    change = footage.distance(index - 1, index)
    if change <= SIMILAR_SCENE or not 2 <= index < len(footage) - 1:
        return False
    return (
        one_sidedness(*footage.frames[index - 1 : index + 1]) <= LIGHT_ONE_SIDEDNESS
        and footage.distance(index - 2, index + 1) > SIMILAR_SCENE
        and change > JUMP_RATIO * max(_distances_beside(footage, index))
    )


def _is_something_passing(footage: Footage, index: int) -> bool:
    """What crosses close to the lens hides more of the scene in each frame, and leaves the rest alone."""
    if not 2 <= index < len(footage) - 1 or min(_distances_beside(footage, index)) < BUSY:
        return False
    if unchanged_share(*footage.frames[index - 1 : index + 1]) > LEFT_AS_IT_WAS:
        return True
    time = footage.times[index]
    before, after = footage.times.searchsorted((time - NEIGHBORHOOD, time + NEIGHBORHOOD)).tolist()
    return footage.distance(min(before, index - 1), after - 1) < SIMILAR_SCENE


def _distances_beside(footage: Footage, index: int) -> tuple[float, float]:
    return footage.distance(index - 2, index - 1), footage.distance(index, index + 1)


def _is_jump(footage: Footage, index: int) -> bool:
    before, after = footage.frames[index - 1 : index + 1]
    moved = moved_cells(before, after)
    if moved.mean() < NOTICEABLE_AREA or moved.any(axis=1).mean() < JUMP_ROWS:
        return False
    # A light shades the picture, and leaves its edges where they were.
    lit = one_sidedness(before, after) > LIGHT_ONE_SIDEDNESS
    around = footage.frames[max(index - 2, 0)], footage.frames[min(index + 1, len(footage) - 1)]
    usual = max(displacement(around[0], before), displacement(after, around[1]))
    return displacement(before, after) > usual + (NEW_SCENE if lit else footage.steps[index] / 2)


def _usual_step(footage: Footage, index: int) -> float:
    """The second largest step nearby: another cut does not raise it, and repeated frames do not lower it."""
    times = footage.times
    first, last = times.searchsorted((times[index - 1] - NEIGHBORHOOD, times[index] + NEIGHBORHOOD)).tolist()
    first = max(min(first + 1, index - NEIGHBORS), 1)
    last = min(max(last, index + NEIGHBORS + 1), len(footage))
    steps = sorted([0, 0, *footage.steps[first:index].tolist(), *footage.steps[index + 1 : last].tolist()])
    # Where frames were dropped, things had longer to move.
    pace = (times[last - 1] - times[first - 1]) / (last - first)
    return steps[-2] * max((times[index] - times[index - 1]) / pace, 1)


def _usual_distance(footage: Footage, index: int) -> float:
    """The third largest distance nearby, which a flash or two more cuts do not raise."""
    nearby = range(max(index - NEIGHBORS, 1), min(index + NEIGHBORS + 1, len(footage)))
    rival = min(footage.steps[index] / 2, FAST_STEP)
    moving = [other for other in nearby if other != index and footage.steps[other] > rival]
    return sorted(footage.distance(other - 1, other) for other in moving)[-3] if len(moving) >= 3 else 0.0


def _recovery(footage: Footage, index: int) -> int | None:
    """The frame in which the scene comes back, if what began at `index` was a flash or a spoilt frame."""
    frames = footage.frames
    flash = _is_lit_up(frames[index - 1], frames[index])
    deadline = footage.times[index] + (LONGEST_FLASH if flash else SHORTEST_SHOT)
    # A flash may take two frames to rise.
    for before in range(index - 1, max(index - 3, -1) if flash else index - 2, -1):
        for after in range(index + 1, int(footage.times.searchsorted(deadline))):
            across = cv2.norm(frames[before], frames[after], cv2.NORM_L1)
            back = cv2.norm(frames[index], frames[after], cv2.NORM_L1)
            if across < (back if flash else back / 2) and _same_scene(footage, before, after):
                return after
    return None


def _ends_a_flash(footage: Footage, index: int) -> bool:
    """A flash may come on more gently than it goes, so that only its end looks like a cut."""
    frames = footage.frames
    if not _is_lit_up(frames[index], frames[index - 1]):
        return False
    drop = cv2.norm(frames[index - 1], frames[index], cv2.NORM_L1)
    earliest = int(footage.times.searchsorted(footage.times[index] - LONGEST_FLASH))
    return any(
        cv2.norm(frames[before], frames[index], cv2.NORM_L1) < drop / 2
        and _same_scene(footage, before, index)
        for before in range(earliest, index - 1)
    )


def _is_lit_up(dim: np.ndarray, bright: np.ndarray) -> bool:
    return bool(bright.sum() > dim.sum()) and one_sidedness(dim, bright) > FLASH_ONE_SIDEDNESS


def _same_scene(footage: Footage, before: int, after: int) -> bool:
    """Whether the frames around an interruption differ no more than the motion beside it explains."""
    change = footage.distance(before, after)
    lag = after - before + int(footage.blanks_before[before + 1 : after + 1].sum())
    brief = footage.times[after] - footage.times[before] <= LONGEST_FLASH
    if change <= NEW_SCENE or not brief or before < lag or after + lag >= len(footage):
        return change <= NEW_SCENE
    motion = min(footage.distance(before - lag, before), footage.distance(after, after + lag))
    return change < motion + ABOVE_MOTION
