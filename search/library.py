"""This process's view of the library, brought up to date from the change log before each search."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Q, QuerySet

from catalog.models import Change, Item, State, Still
from features.extractors import Extractor
from search.selection import ascending_ids

if TYPE_CHECKING:
    from search.indexes.table import Table

T = TypeVar("T")

# A snapshot costs time in proportion to the library, so a large one is kept for a moment while items arrive.
FRESH_SECONDS_AN_ITEM = 2e-6
_KEPT_SELECTIONS = 8


class Library:
    """A snapshot. `exists` and `published` are indexed by item id, and `item_of_still` and
    `frame_of_still` (its position in its item) by still id.

    No item has id 0, so it stands for "none". Each array ends with a spare entry that means the same,
    which `take(mode="clip")` gives for any id that is newer than the snapshot.
    """

    def __init__(self, version: int, previous: "Library | None") -> None:
        self.version = version
        self.memos: dict[bool, dict[Hashable, Any]] = {False: {}, True: {}}
        items, stills = Item.objects.all(), Still.objects.order_by()
        changed: list[int] = []
        if previous:
            changes = Change.objects.filter(pk__gt=previous.version).values_list("item_id", flat=True)
            changed = list(changes)
            items, stills = items.filter(pk__in=changes), stills.filter(item__in=changes)
        states = _rows(items.annotate(shown=Q(state=State.PUBLISHED)).values_list("pk", "shown"), 2)
        rows = _rows(stills.values_list("pk", "item", "position"), 3)

        size = max([int(states[:, 0].max(initial=0)), *changed]) + 2
        self.exists: np.ndarray = _grown(previous.exists if previous else np.zeros(0, bool), size)
        self.published: np.ndarray = _grown(previous.published if previous else np.zeros(0, bool), size)
        self.exists[changed] = self.published[changed] = False
        self.exists[states[:, 0]] = True
        self.published[states[:, 0]] = states[:, 1]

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
        self._selected = lru_cache(_KEPT_SELECTIONS)(ascending_ids)
        self.fresh_until = time.monotonic() + FRESH_SECONDS_AN_ITEM * size

    def table(self, extractor: Extractor) -> "Table":
        from search.indexes.table import Table

        with self._lock:
            if extractor not in self._tables:
                self._tables[extractor] = Table(extractor, self._older_tables.pop(extractor, None))
            return self._tables[extractor]

    def selected(self, ids: QuerySet[Any, Any]) -> np.ndarray:
        """What a query of one column of item ids selects, in ascending order. The last few are kept."""
        try:
            return self._selected(*ids.order_by().query.sql_with_params())
        except EmptyResultSet:
            return np.empty(0, np.int64)

    def items_of(self, stills: np.ndarray) -> np.ndarray:
        """The item of each still, or 0 for a still that is gone."""
        return self.item_of_still.take(stills, mode="clip")

    def stills_of(self, items: np.ndarray) -> np.ndarray:
        stills, starts = self._stills_by_item
        first = starts.take(items, mode="clip")
        counts = starts.take(items + 1, mode="clip") - first
        return stills[np.arange(counts.sum()) + np.repeat(first - counts.cumsum() + counts, counts)]

    @cached_property
    def _stills_by_item(self) -> tuple[np.ndarray, np.ndarray]:
        starts = np.concatenate([[0], np.bincount(self.item_of_still).cumsum()])
        return np.argsort(self.item_of_still, kind="stable").astype(np.int32), starts.astype(np.int32)

    def still_of(self, item: int, frame: int) -> int | None:
        stills = self.stills_of(np.array([item]))
        return next((int(still) for still in stills if self.frame_of_still[still] == frame), None)


def _rows(rows: QuerySet[Any, Any], columns: int) -> np.ndarray:
    """Straight from the cursor: the ORM's conversions would take most of a large library's start."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        return np.fromiter(chain.from_iterable(cursor), np.int64).reshape(-1, columns)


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
        if _current is None or (version > _current.version and time.monotonic() > _current.fresh_until):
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
    `allowed` is what the clauses before this one have left of it. If there is a `shortlist`, only the best
    hits are wanted, and a graded clause may score just so many of the likeliest stills: see `Hits.out_of`.
    """

    library: Library
    visible: np.ndarray
    allowed: np.ndarray
    shortlist: int | None = None
    _memo: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, library: Library, unpublished: bool = False) -> "Scope":
        visible = library.exists if unpublished else library.published
        return cls(library, visible, visible, None, library.memos[unpublished])

    @property
    def whole(self) -> "Scope":
        return Scope.of(self.library, unpublished=self.visible is self.library.exists)

    @property
    def items(self) -> np.ndarray:
        return self.remembered("items", lambda: np.flatnonzero(self.allowed))

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something computed once for these items. For the whole scope, that is once for each snapshot.

        It must not refer to the scope or the library: a cycle would keep outdated snapshots in memory.
        """
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def table(self, extractor: Extractor) -> "Table":
        return self.library.table(extractor)

    def with_shortlist(self, length: int | None) -> "Scope":
        return replace(self, shortlist=length)

    def narrowed(self, items: np.ndarray) -> "Scope":
        """To some of the allowed items, in ascending order."""
        if len(items) == len(self.items):
            return self
        allowed = np.zeros(len(self.allowed), bool)
        allowed[items] = True
        return Scope(self.library, self.visible, allowed, self.shortlist, {"items": items})

    def without(self, items: np.ndarray) -> np.ndarray:
        """The allowed items other than these, in ascending order."""
        dropped = items[self.allows(items)]
        return np.delete(self.items, self.items.searchsorted(dropped)) if len(dropped) else self.items

    def allows(self, items: np.ndarray) -> np.ndarray:
        return self.allowed.take(items, mode="clip")

    def allows_stills(self, stills: np.ndarray) -> np.ndarray:
        return self.allows(self.library.items_of(stills))

    def sees_stills(self, stills: np.ndarray) -> np.ndarray:
        return self.visible.take(self.library.items_of(stills), mode="clip")
