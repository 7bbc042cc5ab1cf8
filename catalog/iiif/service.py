"""An item's picture as the IIIF Image API 3 describes it (section 5)."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from catalog.iiif.grid import TILE, Grid
from catalog.images.decoding import fitted_size
from catalog.images.names import SIZES
from catalog.models import Item, Media

CONTEXT = "http://iiif.io/api/image/3/context.json"
PROFILE = "http://iiif.io/api/image/3/level2.json"
# No answer is larger, which bounds the memory and time that one request can take.
MAX_AREA = 50_000_000
# The longest side that libjpeg writes.
MAX_SIDE = 65_500
# A small picture can be enlarged, but only to this area.
ENLARGED_AREA = 2048 * 2048

# Sizes with ^ work, but sizeUpscaling is not claimed: the validator then wants ^max to be the picture's own size,
# where section 4.2 wants the largest that maxArea allows.
EXTRA_FEATURES = ["canonicalLinkHeader", "mirroring", "profileLinkHeader"]
EXTRA_QUALITIES = ["color", "gray", "bitonal"]


@dataclass(frozen=True)
class ImageService:
    """`key` names the item's first still, and `original` its file in storage."""

    item: int
    key: str
    original: str
    width: int
    height: int

    @classmethod
    def all_of(cls, items: QuerySet[Item]) -> list["ImageService"]:
        rows = items.filter(stills__position=0).values_list(
            "pk", "stills__key", "original__file", "original__media", "width", "height"
        )
        return [
            # Of a shot's key frame only the preview is kept.
            cls(pk, key, file, *fitted_size(width, height, SIZES["preview"]))
            if media == Media.VIDEO
            else cls(pk, key, file, width, height)
            for pk, key, file, media, width, height in rows
        ]

    @property
    def grid(self) -> Grid:
        return Grid(self.width, self.height)

    @property
    def max_area(self) -> int:
        return min(max(self.width * self.height, ENLARGED_AREA), MAX_AREA)

    def allows(self, width: int, height: int) -> bool:
        return width * height <= self.max_area and max(width, height) <= MAX_SIDE

    def url(self, origin: str) -> str:
        return f"{origin}/iiif/3/{self.item}"

    def reference(self, origin: str) -> dict[str, Any]:
        return {"id": self.url(origin), "type": "ImageService3", "profile": "level2"}

    def information(self, origin: str) -> dict[str, Any]:
        levels = range(self.grid.top + 1)
        sizes = [self.grid.size(level) for level in reversed(levels)]
        return {
            "@context": CONTEXT,
            **self.reference(origin),
            "protocol": "http://iiif.io/api/image",
            "width": self.width,
            "height": self.height,
            "maxWidth": MAX_SIDE,
            "maxArea": self.max_area,
            "sizes": [
                {"width": width, "height": height} for width, height in sizes if self.allows(width, height)
            ],
            "tiles": [{"width": TILE, "height": TILE, "scaleFactors": [2**level for level in levels]}],
            "extraQualities": EXTRA_QUALITIES,
            "extraFeatures": EXTRA_FEATURES,
        }
