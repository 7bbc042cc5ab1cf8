"""Search by texture: edge density and orientation by place, or the surface of an example."""

from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors import appearance
from features.extractors.texture import EXTRACTOR
from features.vision import subwindows
from features.vision.edge_layout import EdgeCell, cells_match, grid_cells
from features.vision.histograms import l1_distances
from features.vision.reranking import rerank
from search.calibration import calibrate
from search.clauses.base import scan
from search.clauses.example import Example
from search.clauses.fields import Number
from search.clauses.grids import MOST_CELLS, Cell, GridClause
from search.clauses.parts import whole_or_part
from search.hits import Hits
from search.library import Scope


class TextureCell(Cell):
    density = Number(
        min_value=0,
        max_value=1,
        required=False,
        allow_null=True,
        help_text="0 is smooth, 0.5 an ordinary photograph, 1 edges everywhere.",
    )
    orientation = Number(
        min_value=-360,
        max_value=360,
        required=False,
        allow_null=True,
        help_text="The way that edges run, in degrees counter-clockwise: 0 is horizontal, 90 vertical.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("density") is None and attrs.get("orientation") is None:
            raise serializers.ValidationError(_("Give a density, an orientation, or both."))
        return attrs


class Texture(GridClause):
    """Pictures with this edge density and orientation in these `cells`, or with the texture of an example.

    An example alone finds the same kind of surface, however it is turned; with a box, in parts of pictures too.
    With a `grid`, it finds the same edges in the same places.
    """

    cells = serializers.ListField(
        child=TextureCell(), required=False, allow_empty=False, max_length=MOST_CELLS
    )

    def score(self, scope: Scope) -> Hits:
        grid = self.validated_data.get("grid")
        if grid is None:
            return _same_surface(scope, self.example(scope))
        if self.has_example:
            return _same_edges(scope, self.example(scope), grid)
        cells = [EdgeCell(**cell) for cell in self.validated_data["cells"]]
        return scan(
            scope, EXTRACTOR, lambda segment: 1 - cells_match(segment.arrays["edges"], grid, cells), 0.6
        )

    def summary(self) -> str:
        return _("Same texture") if self.has_example else _("Texture layout")


def _same_edges(scope: Scope, example: Example, grid: int) -> Hits:
    model = grid_cells(example.arrays(EXTRACTOR)["edges"], grid)[0]
    typical = 35 * len(model)
    return scan(
        scope, EXTRACTOR, lambda each: l1_distances(grid_cells(each.arrays["edges"], grid), model), typical
    )


def _same_surface(scope: Scope, example: Example) -> Hits:
    table, model = scope.table(appearance.EXTRACTOR), example.arrays(appearance.EXTRACTOR)["surface"]
    distances = table.scan(lambda segment: l1_distances(segment.arrays["surface"], model[0]))
    distances = rerank(distances, scope.allows_stills(table.stills), model, partial(table.gather, "surface"))
    scores = calibrate(distances, distances[scope.sees_stills(table.stills)], typical=2500)
    return whole_or_part(scope, example, table.stills, scores, subwindows.TEXTURE)
