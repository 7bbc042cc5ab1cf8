"""Step one, the color hypothesis (C-BIRD, sections 4.2 and 4.3.2): where, how large and how turned.

Locales that pair off with the model's Most Frequent Colors propose poses. Shading and a like-colored
background change a locale's mass a good deal, so each pose is then judged, and improved, by whether the
scene's tiles hold the model's colors in the right places.
"""

import math

import numpy as np
from numba import njit

from features.vision.objects.locales import NO_LOCALE
from features.vision.objects.model import Model
from features.vision.objects.scene import Scene
from features.vision.objects.tiles import TILE

COLOR_RANGE = 32  # locales farther apart than this in a channel are of different colors
PARTNERS = 4  # locales of a scene that are tried for each MFC
DISPARITY = 0.6  # the most by which the log scales of two masses and of their MFC vector may differ
TURNS = 10  # rotations tried when one locale stands alone
SMALLEST = 40  # pixels: the longer side of the smallest object that is sought
CLIMBED = 8
OUTSIDE = -1.5  # the worth of a sample that a pose puts outside the scene
GAIN, SHARE = 4, 5  # a hypothesis's columns, after its pose


def hypotheses(model: Model, scene: Scene) -> np.ndarray:
    """Rows of a pose (x, y, a, b), its gain over chance, and the share of colors in place."""
    locales = scene.locales
    likeness = _likeness(model.palette, locales.colors)
    poses = _proposals(model.mfcs, likeness, locales.mass, locales.centroids, locales.eccentricity)
    return _improved(poses, model.samples, *_presence(likeness, locales.tiles))


def color_share(model: Model, scene: Scene, pose: np.ndarray) -> float:
    """How much of the model finds its color in the tile under it, from 0 to 1."""
    presence, _ = _presence(_likeness(model.palette, scene.locales.colors), scene.locales.tiles)
    return _mean_under(presence, model.samples, complex(*pose[:2]), complex(*pose[2:]), 0.0)


@njit(cache=True, nogil=True, fastmath=True)
def _likeness(palette: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """From 1 for the same color to 0 for one out of range. Shading moves all three channels, so it counts less."""
    likeness = np.zeros((NO_LOCALE + 1, len(palette)), np.float32)
    for j in range(len(colors)):
        for i in range(len(palette)):
            red = np.float32(colors[j, 0]) - np.float32(palette[i, 0])
            green = np.float32(colors[j, 1]) - np.float32(palette[i, 1])
            blue = np.float32(colors[j, 2]) - np.float32(palette[i, 2])
            apart = red * red + green * green + blue * blue - np.float32(0.25) * (red + green + blue) ** 2
            likeness[j, i] = min(max(1.2 - float(apart) * (1.2 / COLOR_RANGE**2), 0.0), 1.0)
    return likeness


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _presence(likeness: np.ndarray, tiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each tile and color: how surely the color is there, and what finding it there is worth.

    The worth is a log likelihood ratio, so a color that fills the scene is worth nothing.
    """
    rows, columns, depth = tiles.shape
    colors = likeness.shape[1]
    presence, common = np.zeros((rows, columns, colors), np.float32), np.zeros(colors, np.float32)
    for row in range(rows):
        for column in range(columns):
            for k in range(depth):
                locale = tiles[row, column, k]
                for color in range(colors):
                    presence[row, column, color] = max(presence[row, column, color], likeness[locale, color])
            for color in range(colors):
                common[color] += presence[row, column, color]
    worth = np.empty_like(presence)
    for color in range(colors):
        chance = 0.04 + 0.76 * common[color] / (rows * columns)
        found, missed = math.log(0.85 / chance), math.log(0.08 / (1 - chance))
        for row in range(rows):
            for column in range(columns):
                worth[row, column, color] = missed + (found - missed) * presence[row, column, color]
    return presence, worth


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _proposals(
    mfcs: np.ndarray, likeness: np.ndarray, mass: np.ndarray, centroids: np.ndarray, eccentricity: np.ndarray
) -> np.ndarray:
    """A pose for each pair of locales whose masses and MFC vector agree on a scale, and some for lone locales."""
    poses, count = np.empty(((len(mfcs) * PARTNERS) ** 2 + len(mfcs) * PARTNERS * TURNS, 4)), 0
    partners = [(i, j) for i in range(0) for j in range(0)]
    for i in range(len(mfcs)):
        first = len(partners)
        for j in range(len(mass)):
            if likeness[j, i] > 0.5 and len(partners) < first + PARTNERS:
                partners.append((i, j))
    for number, (i, j) in enumerate(partners):
        scale = math.sqrt(mass[j]) / mfcs[i, 2]
        ours, theirs = complex(mfcs[i, 0], mfcs[i, 1]), complex(centroids[j, 0], centroids[j, 1])
        turns = [0j for _ in range(0)]
        for other, partner in partners[number + 1 :]:
            mfc_vector = complex(mfcs[other, 0], mfcs[other, 1]) - ours
            found_vector = complex(centroids[partner, 0], centroids[partner, 1]) - theirs
            if other != i and partner != j and abs(mfc_vector) > 0.08 and abs(found_vector) > 0:
                turn = found_vector / mfc_vector
                other_scale = math.sqrt(mass[partner]) / mfcs[other, 2]
                if max(abs(math.log(scale / abs(turn))), abs(math.log(other_scale / abs(turn)))) < DISPARITY:
                    turns.append(turn * (scale * other_scale / abs(turn) ** 2) ** 0.25)
        if i < 3:  # a plain object has no MFC vector, and a short one gives no angle
            scale = math.sqrt(scale * math.sqrt(eccentricity[j]) / mfcs[i, 3])
            for step in range(TURNS):
                turns.append(scale * np.exp(2j * math.pi * (step + i / 3) / TURNS))
        for turn in turns:
            if abs(turn) >= SMALLEST:
                _put(poses[count], theirs - turn * ours, turn)
                count += 1
    return poses[:count]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _mean_under(
    values: np.ndarray, samples: np.ndarray, centre: complex, turn: complex, outside: float
) -> float:
    """The mean of each sample's color's value, in the tile where a pose puts it."""
    x, y, a, b = centre.real, centre.imag, turn.real, turn.imag
    total = 0.0
    for k in range(len(samples)):
        column = (x + a * samples[k, 0] - b * samples[k, 1]) * (1 / TILE)
        row = (y + b * samples[k, 0] + a * samples[k, 1]) * (1 / TILE)
        if (column >= 0) & (column < values.shape[1]) & (row >= 0) & (row < values.shape[0]):
            total += values[np.uint32(row), np.uint32(column), np.uint32(samples[k, 2])]
        else:
            total += outside
    return total / len(samples)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _improved(poses: np.ndarray, samples: np.ndarray, presence: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Climb from the most promising poses to the nearest peak of gain."""
    gains, few = np.empty(len(poses)), samples[: (len(samples) + 2) // 3]
    for k in range(len(poses)):
        centre, turn = complex(poses[k, 0], poses[k, 1]), complex(poses[k, 2], poses[k, 3])
        gains[k] = (_mean_under(worth, few, centre, turn, OUTSIDE) + 0.3) * abs(turn) ** 0.5
    found = np.empty((min(CLIMBED, len(poses)), 6))
    for rank in range(len(found)):
        k = int(gains.argmax())
        if gains[k] <= 0:
            return found[:rank]
        gains[k] = -1e9
        centre, turn = complex(poses[k, 0], poses[k, 1]), complex(poses[k, 2], poses[k, 3])
        best = _mean_under(worth, samples, centre, turn, OUTSIDE) * abs(turn)
        for step in (0.16, 0.16, 0.08, 0.08, 0.04):
            for shift, change in ((0.5 + 0j, 0j), (0.5j, 0j), (0j, 1.5j), (0j, 1 + 0j)):
                for sign in (step, -step):
                    moved, turned = centre + sign * shift * turn, turn * np.exp(sign * change)
                    gain = _mean_under(worth, samples, moved, turned, OUTSIDE) * abs(turned)
                    if gain > best and abs(turned) >= SMALLEST:
                        best, centre, turn = gain, moved, turned
                        break
        _put(found[rank], centre, turn)
        found[rank, GAIN] = best / math.sqrt(abs(turn))
        found[rank, SHARE] = _mean_under(presence, samples, centre, turn, 0.0)
    return found


@njit(cache=True, nogil=True, inline="always")
def _put(pose: np.ndarray, centre: complex, turn: complex) -> None:
    pose[0], pose[1], pose[2], pose[3] = centre.real, centre.imag, turn.real, turn.imag
