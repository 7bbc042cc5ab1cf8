"""The one way in which the portal, the API and the shell search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from catalog.models import Item, State
from features.vision.geometry import Match
from search.clauses.base import Clause, Kind, parse_clause
from search.errors import BadQuery
from search.hits import MATCHED, Hits, Reason
from search.library import Scope, current_library
from search.selection import listed
from search.sorting import Sort, by_date

MAX_DEPTH = 16
MAX_CLAUSES = 100
MAX_EXAMPLES = 16
MAX_LIMIT = 1000
# In a large library a graded clause measures only a shortlist: so many results come from one of this length.
STAGES = ((120, 1600), (1000, 6000), (10_000, 40_000))


@dataclass(frozen=True)
class Result:
    """`frame` is the position of the item's still that matched, and `matches` are places in it."""

    item: Item
    score: float
    why: tuple[Reason, ...]
    frame: int
    matches: tuple[Match, ...]


@dataclass(frozen=True)
class Answer:
    """`results` is the page that was asked for, and `found` holds the ids of everything found.

    If the count `is_estimate`, `found` holds others too. That is never so for a search with a limit of 0.
    """

    found: np.ndarray
    results: list[Result]
    notes: tuple[str, ...]
    count: int
    is_estimate: bool


def parse_query(query: Any) -> Clause:
    """The clause tree that plain values describe, or BadQuery."""
    _check_size(query)
    return parse_clause(query, "query")


def search(
    clause: Clause, limit: int = 20, offset: int = 0, unpublished: bool = False, sort: str = Sort.RELEVANCE
) -> Answer:
    """A page of results, or BadQuery. Only librarians may ask for `unpublished` items too."""
    scope = Scope.of(current_library(), unpublished)
    if sort == Sort.RELEVANCE:
        hits, page = _best(clause, scope, offset, offset + limit)
        if hits.is_estimate and not limit:
            hits = clause.run(scope)
        found, count = hits.found, len(hits.items) + hits.unlisted
    else:
        hits = clause.run(scope)
        # A graded clause scores the whole library, and the whole library by date would answer nothing.
        found = hits.items[hits.scores >= MATCHED] if clause.kind == Kind.GRADED else hits.items
        count, indexes = len(found), hits.items.searchsorted(by_date(found, sort, offset + limit)[offset:])
        page = [(hits, index) for index in indexes.tolist()]
    items = _records(np.array([source.items[index] for source, index in page]), unpublished)
    results = []
    for source, index in page:
        if item := items.get(int(source.items[index])):
            evidence = source.evidence(index)
            frame = int(scope.library.frame_of_still[evidence.still or 0])
            results.append(
                Result(item, float(source.scores[index]), evidence.reasons, frame, evidence.matches)
            )
    return Answer(found, results, hits.notes, count, hits.is_estimate)


def _best(clause: Clause, scope: Scope, start: int, end: int) -> tuple[Hits, list[tuple[Hits, int]]]:
    """The hits, and the places from `start` to `end` in their ranking, each as some hits and an index into them.

    Each stage fills the places up to its own last with items that no earlier one has placed, and the exact
    scores fill the rest. So every item is on exactly one page, whatever the pages' sizes.
    """
    placed, page = np.empty(0, np.int64), []
    for last, length in (*STAGES, (end, None)):
        hits = clause.run(scope.with_shortlist(length))
        last = min(last, end) if hits.unlisted else end
        best = hits.ranked(last)
        if len(placed):
            best = best[~np.isin(hits.items[best], placed)][: last - len(placed)]
        page += [(hits, index) for index in best[max(start - len(placed), 0) :].tolist()]
        placed = np.concatenate([placed, hits.items[best]])
        if len(placed) == end or not hits.unlisted:
            break
    return hits, sorted(page, key=lambda place: -place[0].scores[place[1]])


def _records(ids: np.ndarray, unpublished: bool) -> dict[int, Item]:
    """The snapshot may lag, so the state is checked again. The ORM would add a tenth to a whole search."""
    chosen, parameters = listed(ids)
    rows = Item.objects.raw(f"SELECT * FROM {Item._meta.db_table} WHERE id IN ({chosen})", parameters)
    return {item.pk: item for item in rows if unpublished or item.state == State.PUBLISHED}


def _check_size(query: Any) -> None:
    """Refuse an outsize query before any of its pictures is decoded."""
    level, clauses, examples = [query], 0, 0
    for _depth in range(MAX_DEPTH):
        clauses += len(level)
        if clauses > MAX_CLAUSES:
            raise BadQuery("query", _("A query may have at most %d clauses.") % MAX_CLAUSES)
        level = [clause for clause in level if isinstance(clause, dict)]
        examples += sum(not {"item", "image", "upload"}.isdisjoint(clause) for clause in level)
        if examples > MAX_EXAMPLES:
            raise BadQuery("query", _("A query may have at most %d examples.") % MAX_EXAMPLES)
        level = [inner for clause in level for inner in _inner_clauses(clause)]
        if not level:
            return
    raise BadQuery("query", _("Clauses may be nested at most %d deep.") % MAX_DEPTH)


def _inner_clauses(clause: dict[str, Any]) -> list[Any]:
    listed = clause["clauses"] if isinstance(clause.get("clauses"), list) else []
    return [*listed, clause["clause"]] if "clause" in clause else listed
