"""Between the engine's arrays of ids and the database. However many, they travel as one value."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

Rows = TypeVar("Rows", bound=QuerySet)
_LISTED = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT value::bigint FROM json_array_elements_text(%s::json)",
}
_JOINED = {"sqlite": "group_concat(id)", "postgresql": "string_agg(id::text, ',')"}


def among(rows: Rows, ids: np.ndarray, field: str = "pk") -> Rows:
    return rows.filter(**{f"{field}__in": RawSQL(*listed(ids))})


def listed(ids: np.ndarray) -> tuple[str, list[str]]:
    """SQL that selects these ids, and its parameters."""
    return _LISTED[connection.vendor], [json.dumps(ids.tolist())]


def ascending_ids(sql: str, parameters: Sequence[Any]) -> np.ndarray:
    """The distinct ids that a query of one column selects."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH chosen(id) AS ({sql}) SELECT {_JOINED[connection.vendor]} FROM chosen", parameters
        )
        return ascending(np.fromstring(cursor.fetchone()[0] or "", np.int64, sep=","))


def ascending(ids: np.ndarray) -> np.ndarray:
    """`np.unique`, which by its hash table takes ten times as long."""
    ids = np.sort(ids)
    return ids[np.diff(ids, prepend=-1) > 0]


def sample_of(ids: np.ndarray, most: int) -> np.ndarray:
    """In ascending order, and the same each time."""
    return np.sort(np.random.default_rng(0).choice(ids, min(most, len(ids)), replace=False))
