"""The word index on SQLite's FTS5. No other module knows its SQL or its query language."""

from django.db import DatabaseError, connection
from django.db.models import Q

from search.words.models import COLUMN_WEIGHTS, ItemText
from search.words.query import All, Not, Query, Words

INDEX = "search_words"
TEXTS = ItemText._meta.db_table
_COLUMNS = ", ".join(COLUMN_WEIGHTS)
_WEIGHTS = ", ".join(map(str, COLUMN_WEIGHTS.values()))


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


def ranked(query: Query) -> list[tuple[int, float]]:
    with connection.cursor() as cursor:
        sql = f"SELECT rowid, -bm25({INDEX}, {_WEIGHTS}) FROM {INDEX} WHERE {INDEX} MATCH %s ORDER BY rowid"
        return cursor.execute(sql, [_expression(query)]).fetchall()


def _expression(query: Query) -> str:
    if isinstance(query, Words):
        return '"' + " ".join(query.tokens) + '"'  # tokens hold no quotes
    if isinstance(query, Not):
        raise ValueError("FTS5 excludes only from what another part finds")
    wanted = [_expression(part) for part in query.parts if not isinstance(part, Not)]
    unwanted = [_expression(part.part) for part in query.parts if isinstance(part, Not)]
    expression = (" AND " if isinstance(query, All) else " OR ").join(wanted)
    return f"(({expression}) NOT ({' OR '.join(unwanted)}))" if unwanted else f"({expression})"
