"""The word index on PostgreSQL's full-text search. No other module knows its SQL or its query language."""

from collections.abc import Callable, Iterator

import numpy as np
from django.db import connection
from django.db.models import Q

from search.selection import ascending_ids
from search.words.models import PHRASE_BREAK, ItemText
from search.words.query import All, Not, Query, Words

TEXTS = ItemText._meta.db_table
# PostgreSQL has four weights, from D up to A. Each is near `COLUMN_WEIGHTS` of its columns, over the title's.
_CLASSES = {
    "A": ["title"],
    "B": ["keywords", "creator"],
    "C": ["minor_keywords", "other", "concepts", "description"],
    "D": ["minor_concepts"],
}
_WEIGHTS = [0.008, 0.07, 0.67, 1.0]
# A lexeme may have 2,046 bytes, and a vector a megabyte.
_LONGEST_TOKEN, _LONGEST_COLUMN = 200, 20_000

_VECTOR = " || ".join(
    f"setweight(search_lexemes(left({column}, {_LONGEST_COLUMN}) || '{PHRASE_BREAK.rstrip()}'), '{weight}')"
    for weight, columns in _CLASSES.items()
    for column in columns
)
SCHEMA = [
    # The texts are already folded and cut, so they pass by PostgreSQL's parser, which depends on the locale.
    f"""CREATE OR REPLACE FUNCTION search_lexemes(text) RETURNS tsvector IMMUTABLE LANGUAGE sql AS $$
        SELECT string_agg(quote_literal(left(token, {_LONGEST_TOKEN})) || ':' || place, ' ')::tsvector
        FROM unnest(string_to_array($1, ' ')) WITH ORDINALITY AS tokens(token, place) WHERE token <> '' $$""",
    f"ALTER TABLE {TEXTS} ADD COLUMN IF NOT EXISTS words tsvector GENERATED ALWAYS AS ({_VECTOR}) STORED",
    f"CREATE INDEX IF NOT EXISTS search_words ON {TEXTS} USING gin (words)",
]


def index_is_sound() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('search_words')")
        return cursor.fetchone() == (True,)


def rebuild_index() -> None:
    with connection.cursor() as cursor:
        for statement in ("DROP INDEX IF EXISTS search_words", *SCHEMA):
            cursor.execute(statement)


def key_starts_with(prefix: str) -> Q:
    """Not a range, which would follow the database's collation. Django gives the column an index for LIKE."""
    return Q(key__startswith=prefix)


def matching(query: Query) -> np.ndarray:
    return ascending_ids(f"SELECT item_id FROM {TEXTS} WHERE words @@ %s::tsquery", [_expression(query)])


def ranked(query: Query, allows: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    # Ranked by its words one by one: for an AND, `ts_rank` would measure only how close they stand.
    words = " | ".join(map(_lexeme, set(_wanted_tokens(query))))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT item_id, ts_rank(%s::float4[], words, %s::tsquery, 1) FROM {TEXTS} "
            "WHERE words @@ %s::tsquery ORDER BY item_id",
            [_WEIGHTS, words, _expression(query)],
        )
        rows = np.array(cursor.fetchall(), dtype=[("item", np.int64), ("relevance", np.float64)])
    rows = rows[allows(rows["item"])]
    return rows["item"], rows["relevance"]


def _lexeme(token: str) -> str:
    return f"'{token[:_LONGEST_TOKEN]}'"  # tokens hold no quotes or backslashes


def _expression(query: Query) -> str:
    if isinstance(query, Words):
        return f"({' <-> '.join(map(_lexeme, query.tokens))})"
    if isinstance(query, Not):
        return f"!{_expression(query.part)}"
    return f"({(' & ' if isinstance(query, All) else ' | ').join(map(_expression, query.parts))})"


def _wanted_tokens(query: Query) -> Iterator[str]:
    if isinstance(query, Words):
        yield from query.tokens
    elif not isinstance(query, Not):
        for part in query.parts:
            yield from _wanted_tokens(part)
