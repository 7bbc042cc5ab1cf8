"""Search by illumination invariance."""

from dataclasses import replace
from functools import partial

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors.illumination import EXTRACTOR
from features.vision.chromaticity import dct_distances
from features.vision.color_ratios import rerank_by_overlay
from features.vision.histograms import intersection, l1_distances
from search.clauses.example import Example, ExampleClause
from search.hits import Hits
from search.indexes.looks import CHROMATICITY, DCT, RATIOS
from search.learned.blending import blended
from search.learned.indexes import LOOK
from search.learned.looks import same_look
from search.library import Scope
from search.measuring import measured, scan

_LEARNED_SHARE = 0.5


class Illumination(ExampleClause):
    """The same thing as the example, under a light of another color or strength."""

    method = serializers.ChoiceField(
        ["best", "dct", "intersection"],
        default="best",
        help_text="`dct` compares 36 values of the chromaticity histogram, and `intersection` all of it. "
        "`best` compares color ratios and their layout, and bears cropping.",
    )

    indexes, costly = (RATIOS.index, DCT.index, CHROMATICITY.index, LOOK.index), False

    def score(self, scope: Scope) -> Hits:
        example = self.example(scope)
        share = _LEARNED_SHARE if self.validated_data["method"] == "best" else 0
        return blended(scope, partial(same_look, example), partial(self._by_colors, example), share)

    def _by_colors(self, example: Example, scope: Scope) -> Hits:
        model = example.arrays(EXTRACTOR)
        dct, histogram, ratios = model["dct"][0], model["chromaticity"][0], model["ratios"][0]
        if self.validated_data["method"] == "dct":
            return scan(scope, EXTRACTOR, lambda rows: dct_distances(rows["dct"], dct), 0.2, DCT.near(model))
        if self.validated_data["method"] == "intersection":
            probe = CHROMATICITY.near(model)
            return scan(
                scope, EXTRACTOR, lambda rows: 1 - intersection(rows["chromaticity"], histogram), 0.6, probe
            )
        found = measured(
            scope, EXTRACTOR, lambda rows: l1_distances(rows["ratios"], ratios), RATIOS.near(model)
        )
        distances = rerank_by_overlay(
            found.distances, model["miniature"][0], partial(found.gather, "miniature")
        )
        return replace(found, distances=distances).hits(typical=2500)

    def summary(self) -> str:
        return _("Same thing in another light")
