"""Geometric verification: from tentative matches to a homography, and the evidence for it.

One match fixes a similarity, since keypoints have a size and an angle (Philbin and others, 2007). The one that
most others agree with is grown into a homography by matching again near the predicted places.
"""

import math

import numpy as np
from numba import njit

from features.vision.objects.least_squares import add_equation, solve
from features.vision.objects.vocabulary import cosine

SEEDS = 16  # tentative matches of a picture that are tried as its pose
SIZE_SLACK = 0.5  # in log size
ANGLE_SLACK = 0.45  # radians
REACH = 0.04  # how far from its predicted place a match is sought, in the picture's longer side
SLACK = 0.01  # a match that misses by this much counts half
MOST_WEIGHT = 0.25  # of one match: its cosine above chance
STIFFNESS, FLATNESS = 1e-4, 2e-5  # pulls towards the frames' similarity, and against perspective
GRID = 32  # cells along the longer side


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _turn(angle: float) -> float:
    """The size of an angle, the short way round."""
    return abs(angle - np.float32(2 * math.pi) * np.rint(angle * np.float32(0.5 / math.pi)))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def consensus(
    starts: np.ndarray, ours: np.ndarray, theirs: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each picture's support for its best seed, and which matches give it.

    Matches are rows of two frames and a weight, grouped by picture at `starts`, the heaviest first.
    """
    support, agreed = np.zeros(len(starts) - 1), np.zeros(len(weight), np.bool_)
    agrees = np.zeros(len(weight), np.bool_)
    for picture in range(len(support)):
        first, last = starts[picture], starts[picture + 1]
        for seed in range(first, min(last, first + SEEDS)):
            size, angle = theirs[seed, 2] - ours[seed, 2], theirs[seed, 3] - ours[seed, 3]
            cos, sin = math.exp(size) * math.cos(angle), math.exp(size) * math.sin(angle)
            near = math.exp(2 * theirs[seed, 2])
            total = 0.0
            for k in range(first, last):
                x, y = ours[k, 0] - ours[seed, 0], ours[k, 1] - ours[seed, 1]
                u, v = theirs[k, 0] - theirs[seed, 0], theirs[k, 1] - theirs[seed, 1]
                miss = (cos * x - sin * y - u) ** 2 + (sin * x + cos * y - v) ** 2
                agrees[k] = (
                    (miss <= near + np.float32(0.08) * (u * u + v * v))
                    & (abs(theirs[k, 2] - ours[k, 2] - size) < SIZE_SLACK)
                    & (_turn(theirs[k, 3] - ours[k, 3] - angle) < ANGLE_SLACK)
                )
                total += weight[k] * agrees[k]
            if total > support[picture]:
                support[picture] = total
                for k in range(first, last):
                    agreed[k] = agrees[k]
    return support, agreed


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def fit(pairs: np.ndarray) -> np.ndarray:
    """The homography of matches, paying less and less heed to those that miss by over SLACK.

    A pair is x, y, u, v, the similarity (cos, sin) that its frames imply, and a weight. The similarities
    pull on the answer, so one match is enough. The pairs' weights are cut by how far they miss in the end.
    """
    mean = np.zeros(7)
    for k in range(len(pairs)):
        for term in range(6):
            mean[term] += pairs[k, term] * pairs[k, 6]
        mean[6] += pairs[k, 6]
    x0, y0, u0, v0 = mean[0] / mean[6], mean[1] / mean[6], mean[2] / mean[6], mean[3] / mean[6]
    cos, sin = mean[4] / mean[6], mean[5] / mean[6]
    h = np.array([cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0])
    prior = np.zeros((8, 9))
    for term in range(8):
        prior[term, term] = (
            FLATNESS * (cos * cos + sin * sin) if term > 5 else 1e-9 if term % 3 == 2 else STIFFNESS
        )
        prior[term, 8] = prior[term, term] * h[term]
    for narrowing in (5.0, 2.0, 1.0, 0.0):  # the last pass only measures
        normal = prior.copy()
        for k in range(len(pairs)):
            x, y, u, v = pairs[k, 0] - x0, pairs[k, 1] - y0, pairs[k, 2] - u0, pairs[k, 3] - v0
            w = h[6] * x + h[7] * y + 1
            miss = ((h[0] * x + h[1] * y + h[2]) / w - u) ** 2 + ((h[3] * x + h[4] * y + h[5]) / w - v) ** 2
            if narrowing:
                heed = pairs[k, 6] / MOST_WEIGHT / (1 + miss / (SLACK * narrowing) ** 2) ** 2
                add_equation(normal, (x, y, 1.0, 0.0, 0.0, 0.0, -x * u, -y * u, u), heed)
                add_equation(normal, (0.0, 0.0, 0.0, x, y, 1.0, -x * v, -y * v, v), heed)
            else:
                pairs[k, 6] /= 1 + miss / SLACK**2
        if narrowing:
            h = solve(normal)
    homography = np.empty((3, 3))
    homography[2, 0], homography[2, 1], homography[2, 2] = h[6], h[7], 1 - h[6] * x0 - h[7] * y0
    for line, origin in enumerate((u0, v0)):
        a, b, c = h[3 * line], h[3 * line + 1], h[3 * line + 2]
        for column, value in enumerate((a, b, c - a * x0 - b * y0)):
            homography[line, column] = value + origin * homography[2, column]
    return homography


@njit(cache=True, nogil=True, fastmath=True)
def pair_up(
    ours: np.ndarray, i: np.ndarray, theirs: np.ndarray, j: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """The pairs that `fit` takes, of our frames i and their frames j."""
    pairs = np.empty((len(weight), 7))
    for k in range(len(weight)):
        our, their = ours[i[k]], theirs[j[k]]
        size, angle = math.exp(their[2] - our[2]), their[3] - our[3]
        pairs[k, 0], pairs[k, 1], pairs[k, 2], pairs[k, 3] = our[0], our[1], their[0], their[1]
        pairs[k, 4], pairs[k, 5], pairs[k, 6] = size * math.cos(angle), size * math.sin(angle), weight[k]
    return pairs


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def guided_matches(
    h: np.ndarray,
    known: np.ndarray,
    ours: np.ndarray,
    asking: np.ndarray,
    chance: np.ndarray,
    theirs: np.ndarray,
    stored: np.ndarray,
) -> np.ndarray:
    """One-to-one pairs near the places that homography h predicts, turned and scaled as the `known` pairs are.

    Their keypoints must be in the order of `grid_cells`.
    """
    cos, sin = 0.0, 0.0
    for k in range(len(known)):
        cos, sin = cos + known[k, 4] * known[k, 6], sin + known[k, 5] * known[k, 6]
    size = np.float32(math.log(math.hypot(cos, sin) / known[:, 6].sum()))
    angle = np.float32(math.atan2(sin, cos))
    starts = np.zeros(GRID * GRID + 1, np.uint16)
    for j in range(len(theirs)):
        starts[
            min(int(theirs[j, 1] * GRID), GRID - 1) * GRID + min(int(theirs[j, 0] * GRID), GRID - 1) + 1
        ] += 1
    for cell in range(GRID * GRID):
        starts[cell + 1] += starts[cell]
    partner, best = np.empty(len(theirs), np.int64), np.zeros(len(theirs), np.float32)
    for i in range(len(ours)):
        x, y = ours[i, 0], ours[i, 1]
        w = h[2, 0] * x + h[2, 1] * y + h[2, 2]
        u, v = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) / w, (h[1, 0] * x + h[1, 1] * y + h[1, 2]) / w
        if w < 0.1 or not (0 < u < 1 and 0 < v < 1):
            continue
        left, right = max(int((u - REACH) * GRID + 0.5), 0), min(int((u + REACH) * GRID + 0.5), GRID)
        chosen, top = -1, np.float32(0)
        for row in range(max(int((v - REACH) * GRID + 0.5), 0), min(int((v + REACH) * GRID + 0.5), GRID)):
            for j in range(starts[row * GRID + left], starts[row * GRID + right]):
                resized, turned = theirs[j, 2] - ours[i, 2] - size, theirs[j, 3] - ours[i, 3] - angle
                if (abs(resized) < np.float32(SIZE_SLACK)) & (_turn(turned) < np.float32(ANGLE_SLACK)):
                    above_chance = cosine(asking, i, stored, j) - chance[i]
                    if above_chance > top:
                        chosen, top = np.int64(j), above_chance  # type: ignore[assignment]
        if chosen >= 0 and top > best[chosen]:
            partner[chosen], best[chosen] = i, top
    matched = np.flatnonzero(best)
    return pair_up(
        ours, partner[matched], theirs, matched, np.minimum(best[matched], np.float32(MOST_WEIGHT))
    )


def grid_cells(frames: np.ndarray) -> np.ndarray:
    """The cell of each frame, row by row. Keypoints are stored in this order."""
    column, row = np.minimum(frames[:, :2] * np.float64(GRID), GRID - 1).astype(int).T
    return row * GRID + column


@njit(cache=True, nogil=True, fastmath=True)
def evidence(pairs: np.ndarray) -> float:
    """The pairs' weights, counting one pair for each small place: one corner often gives several keypoints."""
    best, total = np.zeros((48, 48), np.float32), 0.0
    for k in range(len(pairs)):
        row, column = min(int(pairs[k, 3] * 48), 47), min(int(pairs[k, 2] * 48), 47)
        if pairs[k, 6] > best[row, column]:
            total += pairs[k, 6] - best[row, column]
            best[row, column] = pairs[k, 6]
    return total


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def spread(places: np.ndarray, weights: np.ndarray) -> float:
    """The area of an evenly filled box that is as spread out as these weighted places."""
    total, x, y, xx, xy, yy = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for k in range(len(places)):
        u, v, weight = places[k, 0], places[k, 1], weights[k]
        total, x, y = total + weight, x + weight * u, y + weight * v
        xx, xy, yy = xx + weight * u * u, xy + weight * u * v, yy + weight * v * v
    return (
        12
        * math.sqrt(max((xx - x * x / total) * (yy - y * y / total) - (xy - x * y / total) ** 2, 0))
        / total
    )
