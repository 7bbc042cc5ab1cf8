"""From the engine's arrays of ids back to the database."""

import json
from typing import TypeVar

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

Rows = TypeVar("Rows", bound=QuerySet)
_LISTED = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT value::bigint FROM json_array_elements_text(%s::json)",
}


def among(rows: Rows, ids: np.ndarray, field: str = "pk") -> Rows:
    """The rows with these ids, however many: they travel as one parameter."""
    listed = RawSQL(_LISTED[connection.vendor], [json.dumps(ids.tolist())])
    return rows.filter(**{f"{field}__in": listed})
