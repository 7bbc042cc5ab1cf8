"""The word index, on whichever database the library has."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Q

from search.words import postgresql, sqlite
from search.words.models import ItemText
from search.words.query import Query


def _backend() -> ModuleType:
    return {"sqlite": sqlite, "postgresql": postgresql}[connection.vendor]


def create_index(**_: Any) -> None:
    """Run after every migration, because SQLite alters a table by making it anew, without its triggers."""
    if ItemText._meta.db_table in connection.introspection.table_names():
        with connection.cursor() as cursor:
            for statement in _backend().SCHEMA:
                cursor.execute(statement)


def index_is_sound() -> bool:
    """Whether the index holds exactly what `ItemText` does."""
    return _backend().index_is_sound()


def rebuild_index() -> None:
    _backend().rebuild_index()


def matching(query: Query) -> np.ndarray:
    """The items that match a bounded query (see `query.bounded`), in ascending order."""
    return _backend().matching(query)


def ranked(query: Query, allows: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Those of them that a test of ids allows, and the relevance of each."""
    return _backend().ranked(query, allows)


def key_starts_with(prefix: str) -> Q:
    """The rows whose `key` starts so, as a condition that the database answers from that column's index."""
    return _backend().key_starts_with(prefix)
