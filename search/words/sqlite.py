"""The word index on SQLite's FTS5. No other module knows its SQL or its query language."""

from collections.abc import Callable

import numpy as np
from django.db import DatabaseError, connection
from django.db.models import Q

from search.selection import ascending_ids, listed
from search.words.models import COLUMN_WEIGHTS, ItemText
from search.words.query import All, Not, Query, Words

INDEX = "search_words"
TEXTS = ItemText._meta.db_table
_COLUMNS = ", ".join(COLUMN_WEIGHTS)
_WEIGHTS = ", ".join(map(str, COLUMN_WEIGHTS.values()))
MOST_RANKED = 1500
_MOST_PARTS = 4
# Like BM25's, these grow slowly with a column's weight, so that two words in a description beat one in a title.
_ROUGH_WEIGHTS = {
    "title": 0.5,
    "keywords creator": 0.4,
    "title keywords creator description other concepts": 1.0,
}


def _values(row: str) -> str:
    return ", ".join(f"{row}.{column}" for column in ("item_id", *COLUMN_WEIGHTS))


_ADD = f"INSERT INTO {INDEX}(rowid, {_COLUMNS}) VALUES ({_values('new')});"
_DROP = f"INSERT INTO {INDEX}({INDEX}, rowid, {_COLUMNS}) VALUES ('delete', {_values('old')});"
# The texts are already folded and cut. The `ascii` tokenizer leaves everything outside ASCII as it is.
SCHEMA = [
    f"""CREATE VIRTUAL TABLE IF NOT EXISTS {INDEX}
        USING fts5({_COLUMNS}, content='{TEXTS}', content_rowid='item_id', tokenize='ascii')""",
    f"CREATE TRIGGER IF NOT EXISTS {INDEX}_insert AFTER INSERT ON {TEXTS} BEGIN {_ADD} END",
    f"CREATE TRIGGER IF NOT EXISTS {INDEX}_delete AFTER DELETE ON {TEXTS} BEGIN {_DROP} END",
    f"CREATE TRIGGER IF NOT EXISTS {INDEX}_update AFTER UPDATE ON {TEXTS} BEGIN {_DROP} {_ADD} END",
]


def index_is_sound() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {INDEX}({INDEX}, rank) VALUES ('integrity-check', 1)")
    except DatabaseError:
        return False
    return True


def rebuild_index() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {INDEX}({INDEX}) VALUES ('rebuild')")


def key_starts_with(prefix: str) -> Q:
    """A range, since LIKE ignores case here, and so the index."""
    return Q(key__gte=prefix, key__lt=prefix + "\U0010ffff")


def matching(query: Query) -> np.ndarray:
    return _matching(_expression(query))


def ranked(query: Query, allows: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """By BM25. It costs thirty times more than finding an item, so of many only the likeliest are given it."""
    expression = _expression(query)
    items = _matching(expression)
    items = items[allows(items)]
    if len(items) <= MOST_RANKED:
        return items, _bm25(expression, items)
    relevance = _by_columns(query, items)
    likeliest = np.sort(np.argsort(-relevance, kind="stable")[:MOST_RANKED])
    exact = _bm25(expression, items[likeliest])
    relevance *= exact.min() / (relevance.max() + 1)
    relevance[likeliest] = exact
    return items, relevance


def _matching(expression: str) -> np.ndarray:
    return ascending_ids(f"SELECT rowid FROM {INDEX} WHERE {INDEX} MATCH %s", [expression])


def _bm25(expression: str, items: np.ndarray) -> np.ndarray:
    if not len(items):
        return np.empty(0)
    chosen, parameters = listed(items)
    # With the plus, FTS5 runs the query once, and not again for each id.
    sql = f"SELECT rowid, -bm25({INDEX}, {_WEIGHTS}) FROM {INDEX} WHERE {INDEX} MATCH %s AND +rowid IN ({chosen})"
    with connection.cursor() as cursor:
        scores = dict(cursor.execute(sql, [expression, *parameters]).fetchall())
    return np.array([scores.get(item, 0.0) for item in items.tolist()])  # a record may have changed meanwhile


def _by_columns(query: Query, items: np.ndarray) -> np.ndarray:
    """A rough relevance: in which kinds of column each of the query's first parts stands."""
    parts = [query] if isinstance(query, Words | Not) else query.parts[:_MOST_PARTS]
    relevance = np.zeros(len(items))
    for part in (part for part in parts if not isinstance(part, Not)):
        for columns, weight in _ROUGH_WEIGHTS.items():
            relevance += weight * np.isin(
                items, _matching(f"{{{columns}}}: ({_expression(part)})"), kind="table"
            )
    return relevance


def _expression(query: Query) -> str:
    if isinstance(query, Words):
        return '"' + " ".join(query.tokens) + '"'  # tokens hold no quotes
    if isinstance(query, Not):
        raise ValueError("FTS5 excludes only from what another part finds")
    wanted = [_expression(part) for part in query.parts if not isinstance(part, Not)]
    unwanted = [_expression(part.part) for part in query.parts if isinstance(part, Not)]
    expression = (" AND " if isinstance(query, All) else " OR ").join(wanted)
    return f"(({expression}) NOT ({' OR '.join(unwanted)}))" if unwanted else f"({expression})"
