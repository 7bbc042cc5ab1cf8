"""What the clauses share that are asked either cell by cell, or by example."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.vision.histograms import LAYOUT_GRIDS
from search.clauses.example import SOURCES, ExampleClause
from search.clauses.fields import Strict

MOST_CELLS = LAYOUT_GRIDS[-1] ** 2


class Cell(Strict):
    row = serializers.IntegerField(min_value=0, help_text="Counted from 0, at the top.")
    column = serializers.IntegerField(min_value=0, help_text="Counted from 0, at the left.")


class GridClause(ExampleClause):
    """A subclass adds `cells`, a list of its own kind of Cell."""

    grid = serializers.ChoiceField(
        LAYOUT_GRIDS,
        required=False,
        error_messages={"invalid_choice": "The grid must be 1, 2, 4 or 8."},
        help_text="The number of cells along each side.",
    )

    needs_example, costly = False, False

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = super().validate(attrs)
        if ("cells" in attrs) == any(name in attrs for name in SOURCES):
            raise serializers.ValidationError({"cells": _("Give either cells or an example.")})
        if "cells" in attrs and "grid" not in attrs:
            raise serializers.ValidationError({"grid": _("Cells need a grid: 1, 2, 4 or 8.")})
        places = set()
        for number, cell in enumerate(attrs.get("cells", ())):
            for axis in ("row", "column"):
                if cell[axis] >= attrs["grid"]:
                    cause = _("On this grid, the last is %d.") % (attrs["grid"] - 1)
                    raise serializers.ValidationError({f"cells.{number}.{axis}": cause})
            if (place := (cell["row"], cell["column"])) in places:
                raise serializers.ValidationError({f"cells.{number}": _("This cell is given twice.")})
            places.add(place)
        return attrs
