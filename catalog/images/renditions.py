"""The copies of a still that pages show and extractors read."""

import io
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from catalog.images.decoding import Pixels, fit
from catalog.images.names import SIZES, mask_name, rendition_name

# Features are computed from the preview, so it keeps fine detail and full color resolution.
_JPEG_OPTIONS: dict[str, dict[str, Any]] = {
    "preview": {"quality": 92, "subsampling": "4:4:4"},
    "large": {"quality": 68},
    "thumbnail": {"quality": 82},
}
# Extractors see so small a picture at about its own size, so no reduction hides its JPEG noise.
_ANALYSED_UNREDUCED = 640


def store_renditions(key: str, pixels: Pixels) -> None:
    for size, side in SIZES.items():
        is_small_preview = size == "preview" and max(pixels.rgb.size) <= _ANALYSED_UNREDUCED
        options = _JPEG_OPTIONS[size] | ({"quality": 99} if is_small_preview else {})
        _store(rendition_name(key, size), fit(pixels.rgb, side), "JPEG", **options)
    if pixels.mask is not None:
        _store(mask_name(key), pixels.mask, "PNG")


def load_preview(key: str, width: int, height: int) -> Pixels:
    """The stored pixels of a still whose original has that size."""
    mask = _load(mask_name(key)) if default_storage.exists(mask_name(key)) else None
    return Pixels(_load(rendition_name(key, "preview")), mask, width, height)


def _store(name: str, image: Image.Image, file_format: str, **options: Any) -> None:
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    default_storage.save(name, ContentFile(buffer.getvalue()))


def _load(name: str) -> Image.Image:
    with default_storage.open(name) as file:
        image = Image.open(file, formats=("JPEG", "PNG"))
        image.load()
    return image
