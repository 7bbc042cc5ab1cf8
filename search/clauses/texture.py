"""Search by texture: edge density and orientation by place, or the surface of an example."""

from dataclasses import replace
from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors import appearance
from features.extractors.texture import EXTRACTOR
from features.vision import subwindows
from features.vision.edge_layout import EdgeCell, cells_match, cells_matcher, grid_cells
from features.vision.histograms import l1_distances
from features.vision.reranking import rerank
from search.clauses.example import Example
from search.clauses.fields import Number
from search.clauses.grids import MOST_CELLS, Cell, GridClause
from search.clauses.parts import whole_or_part
from search.hits import Hits
from search.indexes.looks import EDGE_CELLS, EDGES, SURFACE, WINDOWS
from search.indexes.sketches import best_matches
from search.library import Scope
from search.measuring import measured, scan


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

    indexes = (EDGE_CELLS, SURFACE.index, WINDOWS, *(sketch.index for sketch in EDGES.values()))

    def score(self, scope: Scope) -> Hits:
        grid = self.validated_data.get("grid")
        if grid is None:
            return _same_surface(scope, self.example(scope))
        if self.has_example:
            return _same_edges(scope, self.example(scope), grid)
        cells = [EdgeCell(**cell) for cell in self.validated_data["cells"]]
        probe = best_matches(EDGE_CELLS, cells_matcher(grid, cells))
        return scan(scope, EXTRACTOR, lambda rows: 1 - cells_match(rows["edges"], grid, cells), 0.6, probe)

    def summary(self) -> str:
        return _("Same texture") if self.has_example else _("Texture layout")


def _same_edges(scope: Scope, example: Example, grid: int) -> Hits:
    model = example.arrays(EXTRACTOR)
    cells, probe = grid_cells(model["edges"], grid)[0], EDGES[grid].near(model)
    return scan(
        scope,
        EXTRACTOR,
        lambda rows: l1_distances(grid_cells(rows["edges"], grid), cells),
        35 * len(cells),
        probe,
    )


def _same_surface(scope: Scope, example: Example) -> Hits:
    model = example.arrays(appearance.EXTRACTOR)
    surface, probe = model["surface"], SURFACE.near(model)
    whole = measured(
        scope, appearance.EXTRACTOR, lambda rows: l1_distances(rows["surface"], surface[0]), probe
    )
    whole = replace(whole, distances=rerank(whole.distances, surface, partial(whole.gather, "surface")))
    return whole_or_part(whole, 2500, example, subwindows.TEXTURE)
