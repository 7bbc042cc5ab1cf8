"""From a picture file to upright sRGB pixels, at working size or at full size."""

import contextlib
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from catalog.errors import Unreadable
from catalog.images.color import eight_bit, flatten, to_srgb
from catalog.images.names import SIZES

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "JPEG2000", "AVIF", "HEIF")
MAX_PIXELS = 500_000_000
# A JPEG decodes cheaply at a half, a quarter or an eighth. A phone's 4,000 pixels give 1,000, which will do.
NEARLY = 0.95

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The orientations whose stored pixels run from the upright picture's right, from its bottom, and down its columns.
_FROM_THE_RIGHT, _FROM_THE_BOTTOM, _SIDEWAYS = {2, 3, 6, 7}, {3, 4, 7, 8}, {5, 6, 7, 8}

pillow_heif.register_heif_opener()
# `decode` applies its own limit, which names the picture's size.
Image.MAX_IMAGE_PIXELS = None
# Pillow warns of damaged metadata that it then skips; the picture is no worse for it.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


@dataclass(frozen=True)
class Pixels:
    """`rgb` has anything transparent flattened; `mask` (mode "1") marks what is opaque, unless all is.

    `width` and `height` are those of the upright original.
    """

    rgb: Image.Image
    mask: Image.Image | None
    width: int
    height: int


def open_image(file: Path | IO[bytes]) -> ImageFile.ImageFile:
    """Read a picture's header. Its content decides the format, not its name."""
    try:
        return Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        raise Unreadable(
            "it is not a JPEG, PNG, GIF, WebP, TIFF, BMP, JPEG 2000, AVIF or HEIC picture, or its header is damaged"
        ) from None
    except Exception as error:
        raise _damaged(error) from error


def decode(image: ImageFile.ImageFile, max_pixels: int = MAX_PIXELS) -> Pixels:
    """Decode an opened picture's first frame. `max_pixels` limits what has to be held in memory."""
    side = SIZES["preview"]
    width, height = image.size
    if width * height <= MAX_PIXELS and image.format in ("JPEG", "MPO"):
        factor = NEARLY * side / max(width, height)
        image.draft(None, (math.ceil(width * factor), math.ceil(height * factor)))
    if image.width * image.height > max_pixels:
        raise Unreadable(
            f"it is too large: {width:,} × {height:,} pixels, and the limit is {max_pixels // 10**6} megapixels"
        )
    with _decoding():
        image.load()
        small = fit(eight_bit(image), side)
    orientation = _orientation(image)
    small = _upright(to_srgb(small, image.info.get("icc_profile")), orientation)
    return Pixels(*flatten(small), *((height, width) if orientation in _SIDEWAYS else (width, height)))


class FullPicture:
    """An opened picture's first frame at full size. Parts are turned and converted as they are asked for,
    so that memory holds the picture only once.
    """

    def __init__(self, image: ImageFile.ImageFile) -> None:
        with _decoding():
            image.load()
            self._stored = eight_bit(image)
        self._profile, self._orientation = image.info.get("icc_profile"), _orientation(image)
        if self._stored.has_transparency_data:
            self._stored, self._profile = flatten(to_srgb(self._stored, self._profile))[0], None
        self.width, self.height = image.size[::-1] if self._orientation in _SIDEWAYS else image.size

    def crop(self, left: int, top: int, right: int, bottom: int) -> Image.Image:
        """A part of the upright picture, as RGB."""
        if self._orientation in _FROM_THE_RIGHT:
            left, right = self.width - right, self.width - left
        if self._orientation in _FROM_THE_BOTTOM:
            top, bottom = self.height - bottom, self.height - top
        box = (top, left, bottom, right) if self._orientation in _SIDEWAYS else (left, top, right, bottom)
        return _upright(to_srgb(self._stored.crop(box), self._profile), self._orientation)


def fit(image: Image.Image, side: int) -> Image.Image:
    """The picture, reduced if its longer side exceeds `side`."""
    size = fitted_size(image.width, image.height, side)
    return image if size == image.size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)


def fitted_size(width: int, height: int, side: int) -> tuple[int, int]:
    factor = min(side / max(width, height), 1)
    return max(round(width * factor), 1), max(round(height * factor), 1)


def _upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Pillow's decoders report bad data under many types: OSError, SyntaxError, ValueError, EOFError…
        raise _damaged(error) from error


def _orientation(image: Image.Image) -> int:
    """What is left to turn after loading: the TIFF and HEIC readers turn the pixels themselves."""
    with contextlib.suppress(Exception):  # damaged EXIF is no reason to refuse a picture
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _damaged(error: Exception) -> Unreadable:
    if isinstance(error, MemoryError):
        return Unreadable("it is too large for this machine's memory")
    return Unreadable(f"it is truncated or damaged ({str(error).strip() or type(error).__name__})")
