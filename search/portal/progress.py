"""How far the library is with describing what it holds."""

from dataclasses import dataclass

from django.core.cache import cache

from catalog.models import State, Still
from features.extractors import all_extractors
from features.pending import pending_stills


@dataclass(frozen=True)
class Indexing:
    done: int
    total: int


def indexing() -> Indexing | None:
    """None once every published picture can be found by its looks."""
    progress = cache.get_or_set("indexing", _count, timeout=2)
    return progress if progress and progress.done < progress.total else None


def _count() -> Indexing:
    total = Still.objects.filter(item__state=State.PUBLISHED).count()
    return Indexing(
        total - pending_stills(all_extractors()).filter(item__state=State.PUBLISHED).count(), total
    )
