"""Search by color: of an example, in percentages, or by place."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors.color import EXTRACTOR
from features.vision import subwindows
from features.vision.color_amounts import Amount, Recipe
from features.vision.color_layout import PaintedCell, example_match, painted_match
from features.vision.color_moments import painted_matcher
from features.vision.histograms import intersection
from features.vision.palette import NO_COLOR
from search.clauses.base import Clause
from search.clauses.example import ExampleClause
from search.clauses.fields import Color, Number, Strict, css_color
from search.clauses.grids import MOST_CELLS, Cell, GridClause
from search.clauses.parts import whole_or_part
from search.hits import Hits
from search.indexes.looks import AMOUNTS, HISTOGRAM, LAYOUTS, MOMENTS, WINDOWS
from search.indexes.sketches import best_matches
from search.library import Scope
from search.measuring import measured, scan

MOST_COLORS = 32
EXAMPLE_GRID = 4
# Shares come rounded to whole percentages, so their sum may be a little over 1.
_SHARE_SLACK = 0.03


class ColorHistogram(ExampleClause):
    """Pictures with the same colors as the example, wherever they lie. With a box, parts of pictures too."""

    indexes, costly = (HISTOGRAM.index, WINDOWS), False

    def score(self, scope: Scope) -> Hits:
        example = self.example(scope)
        model = example.arrays(EXTRACTOR)
        histogram = model["histogram"][0]
        whole = measured(
            scope,
            EXTRACTOR,
            lambda rows: 1 - intersection(rows["histogram"], histogram),
            HISTOGRAM.near(model),
        )
        return whole_or_part(whole, 0.7, example, subwindows.COLOR)

    def summary(self) -> str:
        return _("Same colors")


class ColorShare(Strict):
    color = Color(help_text='Written like "#3366cc".')
    share = Number(min_value=0, max_value=1, help_text="The part of the picture that it covers, from 0 to 1.")


class ColorAmounts(Clause):
    """Pictures that hold these colors in about these shares. What the shares leave over may be any color."""

    colors = serializers.ListField(child=ColorShare(), allow_empty=False, max_length=MOST_COLORS)

    indexes, costly = (AMOUNTS,), False

    def validate_colors(self, colors: list[dict[str, Any]]) -> list[Amount]:
        if sum(entry["share"] for entry in colors) > 1 + _SHARE_SLACK:
            raise serializers.ValidationError(_("The shares add up to more than 1."))
        return [Amount(**entry) for entry in colors]

    def score(self, scope: Scope) -> Hits:
        recipe = Recipe(self.validated_data["colors"])
        probe = best_matches(AMOUNTS, recipe.matcher())
        return scan(scope, EXTRACTOR, lambda rows: 1 - recipe.match(rows["histogram"]), 0.8, probe)

    def summary(self) -> str:
        shares = ", ".join(f"{amount.share:.0%}" for amount in self.validated_data["colors"])
        return _("Color amounts: %s") % shares

    def swatches(self) -> list[list[str]]:
        return [[css_color(amount.color) for amount in self.validated_data["colors"]]]


class ColorCell(Cell):
    color = Color(help_text='Written like "#3366cc".')


class ColorLayout(GridClause):
    """Pictures with these colors in these places: painted `cells`, or those of an example.

    A cell that is left out, or that is transparent in the example, is free. An example's grid is 4 unless given.
    """

    cells = serializers.ListField(child=ColorCell(), required=False, allow_empty=False, max_length=MOST_CELLS)

    indexes = (MOMENTS, *(sketch.index for sketch in LAYOUTS.values()))

    def score(self, scope: Scope) -> Hits:
        grid = self.validated_data.get("grid", EXAMPLE_GRID)
        if self.has_example:
            model = self.example(scope).arrays(EXTRACTOR)
            layout = model["layout"][0]
            # The sketches cannot leave cells free.
            probe = None if NO_COLOR in layout else LAYOUTS[grid].near(model)
            return scan(
                scope, EXTRACTOR, lambda rows: 1 - example_match(rows["layout"], grid, layout), 0.6, probe
            )
        cells = [PaintedCell(**cell) for cell in self.validated_data["cells"]]
        probe = best_matches(MOMENTS, painted_matcher(grid, cells))
        return scan(
            scope, EXTRACTOR, lambda rows: 1 - painted_match(rows["layout"], grid, cells), 0.85, probe
        )

    def summary(self) -> str:
        return _("Same colors in the same places") if self.has_example else _("Color layout")

    def swatches(self) -> list[list[str]]:
        if self.has_example:
            return []
        painted = {
            (cell["row"], cell["column"]): css_color(cell["color"]) for cell in self.validated_data["cells"]
        }
        places = range(self.validated_data["grid"])
        return [[painted.get((row, column), "") for column in places] for row in places]
