"""Locales (C-BIRD, section 3.2): loose enclosures of one color, with their mass, centroid and eccentricity."""

from dataclasses import dataclass

import numpy as np

from features.vision.objects.envelopes import grow_envelopes
from features.vision.objects.tiles import BLUE, MASS, RED, SQUARES, TILE, X, Y, tile_lists
from features.vision.picture import Picture

MOST_LOCALES = 144
TILE_DEPTH = 3  # locales that are remembered for one tile
NO_LOCALE = 255


@dataclass(frozen=True)
class Locales:
    """One row a locale, the heaviest first. Lengths are pixels.

    `tiles` is (rows, columns, TILE_DEPTH): the locales whose envelopes hold each tile, or NO_LOCALE.
    """

    colors: np.ndarray
    mass: np.ndarray
    centroids: np.ndarray
    eccentricity: np.ndarray
    tiles: np.ndarray

    def envelope(self, locale: int) -> np.ndarray:
        return (self.tiles == locale).any(axis=2)


def find_locales(picture: Picture) -> Locales:
    rows, columns = -(-picture.height // TILE), -(-picture.width // TILE)
    elements, tiles = tile_lists(picture.rgb, picture.grey, picture.mask)
    sums, locale_of = grow_envelopes(elements, tiles, rows, columns)
    heaviest = np.argsort(-sums[:, MASS], kind="stable")[:MOST_LOCALES]
    numbers = np.full(len(sums), NO_LOCALE, np.uint8)
    numbers[heaviest] = np.arange(len(heaviest))
    order = np.argsort(tiles * 512 - elements[:, MASS], kind="stable")
    order = order[numbers[locale_of[order]] != NO_LOCALE]
    depth = np.arange(len(order)) - np.searchsorted(tiles[order], tiles[order])
    order, depth = order[depth < TILE_DEPTH], depth[depth < TILE_DEPTH]
    members = np.full((rows * columns, TILE_DEPTH), NO_LOCALE, np.uint8)
    members[tiles[order], depth] = numbers[locale_of[order]]

    mass = sums[heaviest, MASS]
    means = sums[heaviest] / mass[:, None]
    centroids = means[:, [X, Y]]
    return Locales(
        np.rint(means[:, RED : BLUE + 1]).astype(np.uint8),
        mass,
        centroids,
        means[:, SQUARES] - (centroids**2).sum(axis=1),
        members.reshape(rows, columns, TILE_DEPTH),
    )
