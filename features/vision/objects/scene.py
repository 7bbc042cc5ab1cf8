"""What the three-step method keeps of a picture: its locales and its edge map, in at most 14 KB."""

import math
from dataclasses import dataclass

import numpy as np

from features.vision.objects.edges import CELL, edge_map
from features.vision.objects.locales import TILE_DEPTH, Locales, find_locales
from features.vision.objects.tiles import TILE
from features.vision.picture import Picture

SCENE_AREA = 640 * 480  # larger pictures are reduced to the paper's size
DIM = 170  # levels of the brightest channel
MONOCHROME = 40  # levels: the range of the differences between channels


@dataclass(frozen=True)
class Scene:
    locales: Locales
    edges: np.ndarray
    size: tuple[int, int]

    @classmethod
    def of(cls, picture: Picture) -> "Scene":
        factor = math.sqrt(SCENE_AREA / (picture.width * picture.height))
        picture = picture.within(round(max(picture.width, picture.height) * factor))
        return cls(find_locales(picture), edge_map(picture.rgb), (picture.width, picture.height))

    @property
    def shows_colors(self) -> bool:
        """False for a black-and-white, toned or dim picture, whose colors say little of the things in it."""
        colors = self.locales.colors.astype(np.float32)
        return len(colors) > 0 and colors.max() > DIM and np.ptp(np.diff(colors), axis=0).max() > MONOCHROME

    def packed(self) -> dict[str, np.ndarray]:
        locales = self.locales
        lengths = [np.sqrt(locales.mass), locales.centroids, np.sqrt(locales.eccentricity.clip(0))]
        return {
            "colors": locales.colors,
            "geometry": np.rint(np.column_stack(lengths) * 32).astype(np.uint16),
            "tiles": locales.tiles.reshape(-1, TILE_DEPTH),
            "edges": self.edges.ravel(),
            "size": np.array([self.size], np.uint16),
        }

    @classmethod
    def unpacked(cls, arrays: dict[str, np.ndarray]) -> "Scene":
        width, height = arrays["size"][0].tolist()
        lengths = arrays["geometry"] / 32
        tiles = arrays["tiles"].reshape(-(-height // TILE), -1, TILE_DEPTH)
        locales = Locales(arrays["colors"], lengths[:, 0] ** 2, lengths[:, 1:3], lengths[:, 3] ** 2, tiles)
        return cls(locales, arrays["edges"].reshape(-(-height // CELL), -1), (width, height))
