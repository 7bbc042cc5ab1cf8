"""The parameters of an image request (Image API 3, section 4), worked out for one picture."""

import math
import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from catalog.iiif.grid import Rectangle
from catalog.iiif.service import EXTRA_QUALITIES, MAX_SIDE, ImageService

FORMATS = {"jpg": "image/jpeg", "png": "image/png"}

_WHOLE = "([0-9]{1,10})"
_DECIMAL = r"([0-9]{1,10}(?:\.[0-9]{1,30})?|\.[0-9]{1,30})"


class BadParameter(Exception):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field, self.cause = field, cause


@dataclass(frozen=True)
class ImageRequest:
    """`size` is that of the scaled region, before it is turned clockwise by `rotation` degrees."""

    region: Rectangle
    size: tuple[int, int]
    mirrored: bool
    rotation: int
    quality: str
    format: str

    @classmethod
    def parse(cls, service: ImageService, region: str, size: str, rotation: str, file: str) -> "ImageRequest":
        quality, _dot, extension = file.rpartition(".")
        if extension not in FORMATS:
            raise BadParameter("format", _("The format must be one of: %s.") % ", ".join(FORMATS))
        if quality not in (qualities := ["default", *EXTRA_QUALITIES]):
            raise BadParameter("quality", _("The quality must be one of: %s.") % ", ".join(qualities))
        part = _region(region, service.width, service.height)
        return cls(part, _size(size, *part.size, service), *_rotation(rotation), quality, extension)

    def canonical(self, service: ImageService) -> str:
        """The one spelling of this request (section 4.8)."""
        left, top, (width, height) = self.region.left, self.region.top, self.region.size
        region = (
            "full" if (width, height) == (service.width, service.height) else f"{left},{top},{width},{height}"
        )
        if self.size == largest(width, height, service):
            size = "max"
        else:
            size = "^" * (self.size[0] > width or self.size[1] > height) + "{},{}".format(*self.size)
        quality = "default" if self.quality == "color" else self.quality
        return f"{region}/{size}/{'!' * self.mirrored}{self.rotation}/{quality}.{self.format}"


def largest(width: int, height: int, service: ImageService, factor: float = 1) -> tuple[int, int]:
    """A size scaled by `factor`, or by as much of it as the service's limits allow."""
    factor = min(factor, MAX_SIDE / max(width, height), math.sqrt(service.max_area / (width * height)))
    nearest = _scaled(width, factor), _scaled(height, factor)
    return (
        nearest if service.allows(*nearest) else (max(int(width * factor), 1), max(int(height * factor), 1))
    )


def _region(text: str, width: int, height: int) -> Rectangle:
    if text == "full":
        return Rectangle(0, 0, width, height)
    if text == "square":
        side = min(width, height)
        left, top = (width - side) // 2, (height - side) // 2
        return Rectangle(left, top, left + side, top + side)
    if found := re.fullmatch(",".join([_WHOLE] * 4), text):
        left, top, across, down = map(int, found.groups())
    elif found := re.fullmatch("pct:" + ",".join([_DECIMAL] * 4), text):
        sides = zip(found.groups(), (width, height) * 2, strict=True)
        left, top, across, down = (round(float(percent) * side / 100) for percent, side in sides)
    else:
        raise BadParameter("region", _("A region is full, square, x,y,w,h or pct:x,y,w,h."))
    if not (across and down):
        raise BadParameter("region", _("The region has no area."))
    if left >= width or top >= height:
        raise BadParameter("region", _("The region lies outside the picture."))
    return Rectangle(left, top, min(left + across, width), min(top + down, height))


def _size(text: str, width: int, height: int, service: ImageService) -> tuple[int, int]:
    may_enlarge, form = text.startswith("^"), text.removeprefix("^")
    if form == "max":
        return largest(width, height, service, math.inf if may_enlarge else 1)
    if found := re.fullmatch(f"!{_WHOLE},{_WHOLE}", form):
        factor = min(int(found[1]) / width, int(found[2]) / height)
        size = largest(width, height, service, factor) if factor else (0, 0)
    elif found := re.fullmatch(f"pct:{_DECIMAL}", form):
        factor = float(found[1]) / 100
        size = round(width * factor), round(height * factor)
    elif found := re.fullmatch(f"{_WHOLE},", form):
        factor = int(found[1]) / width
        size = int(found[1]), _scaled(height, factor)
    elif found := re.fullmatch(f",{_WHOLE}", form):
        factor = int(found[1]) / height
        size = _scaled(width, factor), int(found[1])
    elif found := re.fullmatch(f"{_WHOLE},{_WHOLE}", form):
        size = int(found[1]), int(found[2])
        factor = max(size[0] / width, size[1] / height)
    else:
        raise BadParameter(
            "size", _("A size is max, w, or ,h or w,h or !w,h or pct:n, with ^ in front to enlarge.")
        )
    if factor > 1 and not may_enlarge:
        raise BadParameter("size", _("That is larger than the region. Put ^ in front to enlarge it."))
    if not min(size):
        raise BadParameter("size", _("That is less than one pixel."))
    if not service.allows(*size):
        raise BadParameter("size", _("That is more than the maxArea or maxWidth in info.json."))
    return size


def _scaled(side: int, factor: float) -> int:
    return max(round(side * factor), 1)


def _rotation(text: str) -> tuple[bool, int]:
    found = re.fullmatch(f"(!?){_DECIMAL}", text)
    if not found or float(found[2]) not in (0, 90, 180, 270, 360):
        raise BadParameter("rotation", _("A rotation is 0, 90, 180 or 270, with ! in front to mirror."))
    return bool(found[1]), int(float(found[2])) % 360
