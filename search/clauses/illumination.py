"""Search by illumination invariance."""

from functools import partial

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors.illumination import EXTRACTOR
from features.vision.chromaticity import dct_distances
from features.vision.color_ratios import rerank_by_overlay
from features.vision.histograms import intersection, l1_distances
from search.calibration import calibrate
from search.clauses.base import scan
from search.clauses.example import ExampleClause
from search.hits import Hits
from search.library import Scope


class Illumination(ExampleClause):
    """The same thing as the example, under a light of another color or strength."""

    method = serializers.ChoiceField(
        ["best", "dct", "intersection"],
        default="best",
        help_text="`dct` compares 36 values of the chromaticity histogram, and `intersection` all of it. "
        "`best` compares color ratios and their layout, and bears cropping.",
    )

    def score(self, scope: Scope) -> Hits:
        model = {name: rows[0] for name, rows in self.example(scope).arrays(EXTRACTOR).items()}
        if self.validated_data["method"] == "dct":
            return scan(scope, EXTRACTOR, lambda each: dct_distances(each.arrays["dct"], model["dct"]), 0.2)
        if self.validated_data["method"] == "intersection":
            histogram = model["chromaticity"]
            return scan(
                scope, EXTRACTOR, lambda each: 1 - intersection(each.arrays["chromaticity"], histogram), 0.6
            )
        table = scope.table(EXTRACTOR)
        distances = table.scan(lambda segment: l1_distances(segment.arrays["ratios"], model["ratios"]))
        distances = rerank_by_overlay(
            distances,
            scope.allows_stills(table.stills),
            model["miniature"],
            partial(table.gather, "miniature"),
        )
        scores = calibrate(distances, distances[scope.sees_stills(table.stills)], typical=2500)
        return Hits.of_stills(scope, table.stills, scores)

    def summary(self) -> str:
        return _("Same thing in another light")
