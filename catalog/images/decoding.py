"""From a picture file to upright sRGB pixels at working size."""

import contextlib
import math
import warnings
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
    try:
        image.load()
        small = fit(eight_bit(image), side)
    except Exception as error:
        # Pillow's decoders report bad data under many types: OSError, SyntaxError, ValueError, EOFError…
        raise _damaged(error) from error
    small = to_srgb(small, image.info.get("icc_profile"))
    orientation = _orientation(image)
    if orientation in _TURNS:
        small = small.transpose(_TURNS[orientation])
        if orientation >= 5:
            width, height = height, width
    return Pixels(*flatten(small), width, height)


def fit(image: Image.Image, side: int) -> Image.Image:
    """The picture, reduced if its longer side exceeds `side`."""
    factor = side / max(image.size)
    if factor >= 1:
        return image
    size = (max(round(image.width * factor), 1), max(round(image.height * factor), 1))
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)


def _orientation(image: Image.Image) -> int:
    """What is left to turn after loading: the TIFF and HEIC readers turn the pixels themselves."""
    with contextlib.suppress(Exception):  # damaged EXIF is no reason to refuse a picture
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _damaged(error: Exception) -> Unreadable:
    if isinstance(error, MemoryError):
        return Unreadable("it is too large for this machine's memory")
    return Unreadable(f"it is truncated or damaged ({str(error).strip() or type(error).__name__})")
