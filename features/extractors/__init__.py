"""The list of extractors. Each is a module here that defines EXTRACTOR, and is imported only when needed."""

from importlib import import_module

from django.conf import settings

from features.extractors.base import Arrays, Extractor

MODULES: tuple[str, ...] = (
    "color",
    "dominant_colors",
    "texture",
    "illumination",
    "appearance",
    "subwindows",
    "regions",
    "objects",
)

__all__ = ["Arrays", "Extractor", "all_extractors", "indexed_extractors"]


def all_extractors() -> list[Extractor]:
    return [import_module(f"{__name__}.{module}").EXTRACTOR for module in MODULES]


def indexed_extractors() -> list[Extractor]:
    """Those, and the `semantic` extra's. It works in batches and at its own pace: see `features.learned`."""
    learned = [import_module(f"{__name__}.learned").EXTRACTOR] if settings.CBIRD_SEMANTIC else []
    return all_extractors() + learned
