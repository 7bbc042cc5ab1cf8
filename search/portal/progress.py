"""How far the library is with describing what it holds."""

from dataclasses import dataclass

from django.core.cache import cache

from features.extractors import all_extractors
from features.pending import pending_stills
from search.library import current_library


@dataclass(frozen=True)
class Indexing:
    done: int
    total: int


def indexing() -> Indexing | None:
    """None once every published picture can be found by its looks."""
    return cache.get_or_set("indexing", _count, timeout=2)


def _count() -> Indexing | None:
    """From the engine's snapshot: joins would cost time in proportion to the library."""
    if not (pending := list(pending_stills(all_extractors()).values_list("item", flat=True))):
        return None
    library = current_library()
    total = int(library.published.take(library.item_of_still, mode="clip").sum())
    waiting = int(library.published.take(pending, mode="clip").sum())
    return Indexing(total - waiting, total) if waiting else None
