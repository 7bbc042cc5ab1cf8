"""Colors to start a search from: an item's own, and the library's."""

import colorsys
from dataclasses import dataclass

import numpy as np

from features.extractors.dominant_colors import EXTRACTOR
from search.clauses.fields import css_color
from search.library import Scope
from search.portal.state import search_url

HUES = 14
SAMPLED = 4000
LEAST_SHARE = 0.03
LEAST_CHROMA = 24


@dataclass(frozen=True)
class Swatch:
    color: str
    share: float

    @property
    def chroma(self) -> int:
        channels = bytes.fromhex(self.color[1:])
        return max(channels) - min(channels)

    @property
    def url(self) -> str:
        return palette_url([Swatch(self.color, 0.5)])


def palette_url(swatches: list[Swatch]) -> str:
    return search_url(
        type="color_amounts", colors=[{"color": each.color, "share": each.share} for each in swatches]
    )


def item_palette(scope: Scope, item: int) -> list[Swatch]:
    arrays = scope.table(EXTRACTOR).arrays_of(scope.library.still_of(item, 0) or 0)
    if not arrays:
        return []
    pairs = zip(arrays["colors"][0].tolist(), arrays["shares"][0].tolist(), strict=True)
    return [Swatch(css_color(color), int(100 * share) / 100) for color, share in pairs if share >= 0.01]


def library_palette(scope: Scope) -> list[Swatch]:
    """Round the hue circle, the strongest color that fills a fair part of some picture."""
    table = scope.table(EXTRACTOR)
    positions = np.flatnonzero(scope.sees_stills(table.stills))
    if not len(positions):
        return []
    positions = positions[:: len(positions) // SAMPLED + 1]
    colors, shares = (
        table.gather("colors", positions).reshape(-1, 3),
        table.gather("shares", positions).ravel(),
    )
    chroma = np.ptp(colors, axis=1)
    strength = np.where((shares >= LEAST_SHARE) & (chroma >= LEAST_CHROMA), chroma * shares**0.25, 0)
    by_hue: dict[int, Swatch] = {}
    for index in np.argsort(-strength)[: np.count_nonzero(strength)]:
        color = colors[index].tolist()
        # The square root gives the warm hues, where most pictures' colors lie, more of the places.
        place = int(((colorsys.rgb_to_hsv(*color)[0] + 0.03) % 1) ** 0.5 * HUES)
        by_hue.setdefault(place, Swatch(css_color(color), float(shares[index])))
    return [by_hue[place] for place in sorted(by_hue)]
