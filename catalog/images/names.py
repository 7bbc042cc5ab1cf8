"""The renditions of a still, and their names in storage."""

from django.core.files.storage import default_storage

from catalog.storage import hashed_name

# The longer side of each, in pixels. Features are computed from the preview.
SIZES = {"preview": 1024, "large": 1024, "thumbnail": 480}


def rendition_name(key: str, size: str) -> str:
    return hashed_name("renditions", key, f"-{size}.jpg")


def mask_name(key: str) -> str:
    return hashed_name("renditions", key, "-mask.png")


def pyramid_name(key: str) -> str:
    return hashed_name("renditions", key, "-pyramid.tiles")


def delete_renditions(key: str) -> None:
    for name in (mask_name(key), pyramid_name(key), *(rendition_name(key, size) for size in SIZES)):
        default_storage.delete(name)
