"""This process's view of the library, brought up to date from the change log before each search."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from django.db import connection

from catalog.models import Change, Item, State, Still
from features.extractors import Extractor

if TYPE_CHECKING:
    from search.indexes.table import Table


class Library:
    """A snapshot. `exists` and `published` are indexed by item id, and `item_of_still` and
    `frame_of_still` (its position in its item) by still id.

    No item has id 0, so it stands for "none". Each array ends with a spare entry that means the same,
    which `take(mode="clip")` gives for any id that is newer than the snapshot.
    """

    def __init__(self, version: int, previous: "Library | None") -> None:
        self.version = version
        items, stills = Item.objects.all(), Still.objects.order_by()
        changed: list[int] = []
        if previous:
            changes = Change.objects.filter(pk__gt=previous.version).values_list("item_id", flat=True)
            changed = list(changes)
            items, stills = items.filter(pk__in=changes), stills.filter(item__in=changes)
        states = list(items.values_list("pk", "state"))
        rows = np.array(list(stills.values_list("pk", "item", "position")), dtype=np.int64).reshape(-1, 3)

        size = max([0, *changed, *(pk for pk, _ in states)]) + 2
        self.exists: np.ndarray = _grown(previous.exists if previous else np.zeros(0, bool), size)
        self.published: np.ndarray = _grown(previous.published if previous else np.zeros(0, bool), size)
        self.exists[changed] = self.published[changed] = False
        self.exists[[pk for pk, _ in states]] = True
        self.published[[pk for pk, state in states if state == State.PUBLISHED]] = True

        owners = previous.item_of_still if previous else np.zeros(0, np.int64)
        self.item_of_still: np.ndarray = _grown(owners, int(rows[:, 0].max(initial=0)) + 2)
        self.item_of_still[np.isin(self.item_of_still, changed)] = 0
        self.item_of_still[rows[:, 0]] = rows[:, 1]
        frames = previous.frame_of_still if previous else np.zeros(0, np.int16)
        self.frame_of_still: np.ndarray = _grown(frames, len(self.item_of_still))
        self.frame_of_still[rows[:, 0]] = rows[:, 2]

        self._tables: dict[Extractor, Table] = {}
        self._older_tables: dict[Extractor, Table] = (
            previous._older_tables | previous._tables if previous else {}
        )
        self._lock = threading.Lock()

    def table(self, extractor: Extractor) -> "Table":
        from search.indexes.table import Table

        with self._lock:
            if extractor not in self._tables:
                self._tables[extractor] = Table(extractor, self._older_tables.pop(extractor, None))
            return self._tables[extractor]

    def items_of(self, stills: np.ndarray) -> np.ndarray:
        """The item of each still, or 0 for a still that is gone."""
        return self.item_of_still.take(stills, mode="clip")

    def still_of(self, item: int, frame: int) -> int | None:
        stills = np.flatnonzero(self.item_of_still == item)
        return next((int(still) for still in stills if self.frame_of_still[still] == frame), None)


def _grown(values: np.ndarray, size: int) -> np.ndarray:
    return np.pad(values, (0, max(size - len(values), 0)))


_current: Library | None = None
_refreshing = threading.Lock()


def current_library() -> Library:
    global _current
    with connection.cursor() as cursor:  # every search asks, and the ORM would cost twenty times as much
        cursor.execute(f"SELECT MAX(id) FROM {Change._meta.db_table}")
        version = cursor.fetchone()[0] or 0
    with _refreshing:
        if _current is None or version > _current.version:
            _current = Library(version, _current)
        return _current


def forget_library() -> None:
    """For when the database is replaced under a running process."""
    global _current
    _current = None


@dataclass(frozen=True, eq=False)
class Scope:
    """What a clause may return. Both masks are indexed by item id.

    `visible` is all that this searcher may see, which is what scores are calibrated against;
    `allowed` is what the clauses before this one have left of it.
    """

    library: Library
    visible: np.ndarray
    allowed: np.ndarray

    @classmethod
    def of(cls, library: Library, unpublished: bool = False) -> "Scope":
        visible = library.exists if unpublished else library.published
        return cls(library, visible, visible)

    @cached_property
    def items(self) -> np.ndarray:
        return np.flatnonzero(self.allowed)

    def table(self, extractor: Extractor) -> "Table":
        return self.library.table(extractor)

    def narrowed(self, items: np.ndarray) -> "Scope":
        allowed = np.zeros_like(self.allowed)
        allowed[items] = True
        return Scope(self.library, self.visible, allowed)

    def allows(self, items: np.ndarray) -> np.ndarray:
        return self.allowed.take(items, mode="clip")

    def allows_stills(self, stills: np.ndarray) -> np.ndarray:
        return self.allows(self.library.items_of(stills))

    def sees_stills(self, stills: np.ndarray) -> np.ndarray:
        return self.visible.take(self.library.items_of(stills), mode="clip")
