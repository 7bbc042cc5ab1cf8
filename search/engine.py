"""The one way in which the portal, the API and the shell search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from catalog.models import Item
from features.vision.geometry import Match
from search.clauses.base import Clause, parse_clause
from search.errors import BadQuery
from search.hits import Reason
from search.library import Scope, current_library

MAX_DEPTH = 16
MAX_CLAUSES = 100
MAX_EXAMPLES = 16
MAX_LIMIT = 1000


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
    """`found` holds the ids of everything found, and `results` the page that was asked for."""

    found: np.ndarray
    results: list[Result]
    notes: tuple[str, ...]

    @property
    def count(self) -> int:
        return len(self.found)


def parse_query(query: Any) -> Clause:
    """The clause tree that plain values describe, or BadQuery."""
    _check_size(query)
    return parse_clause(query, "query")


def search(clause: Clause, limit: int = 20, offset: int = 0, unpublished: bool = False) -> Answer:
    """A page of results, best first, or BadQuery. Only librarians may ask for `unpublished` items too."""
    library = current_library()
    hits = clause.run(Scope.of(library, unpublished))
    page = hits.ranked(offset + limit)[offset:].tolist()
    rows = Item.objects.all() if unpublished else Item.objects.published()
    items = rows.in_bulk(hits.items[page].tolist())
    results = []
    for index in page:
        if item := items.get(int(hits.items[index])):
            evidence = hits.evidence(index)
            frame = int(library.frame_of_still[evidence.still or 0])
            results.append(Result(item, float(hits.scores[index]), evidence.reasons, frame, evidence.matches))
    return Answer(hits.items, results, hits.notes)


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
