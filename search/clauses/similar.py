"""Search for pictures that look alike, steered by others that are more or less wanted."""

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors import Arrays
from features.extractors.appearance import EXTRACTOR
from features.vision import subwindows
from features.vision.histograms import l1_distances
from features.vision.outline import facing, outline_distances
from features.vision.reranking import MOST_EXAMPLES, rerank
from search.calibration import calibrate
from search.clauses.example import Example, ExampleClause
from search.clauses.fields import ItemId
from search.clauses.parts import whole_or_part
from search.hits import Hits
from search.library import Scope

if TYPE_CHECKING:
    from search.indexes.table import Table

MOST_FEEDBACK = MOST_EXAMPLES - 1
_TYPICAL_DISTANCE = 9000


class Similar(ExampleClause):
    """Pictures that look like the example in color, texture and shape. With a box, parts of pictures too."""

    more = serializers.ListField(
        child=ItemId(), default=list, max_length=MOST_FEEDBACK, help_text="Items to find more like."
    )
    less = serializers.ListField(
        child=ItemId(), default=list, max_length=MOST_FEEDBACK, help_text="Items to find fewer like."
    )

    def score(self, scope: Scope) -> Hits:
        example, table = self.example(scope), scope.table(EXTRACTOR)
        wanted = [example.arrays(EXTRACTOR), *self._described(scope, "more")]
        # A geometric mean is 0 for a copy of any one example.
        distances = _distances(table, wanted[0]) ** (1 / len(wanted))
        for arrays in wanted[1:]:
            distances *= _distances(table, arrays) ** (1 / len(wanted))
        population = distances[scope.sees_stills(table.stills)]
        if unwanted := self._described(scope, "less"):
            to_unwanted = reduce(np.minimum, (_distances(table, arrays) for arrays in unwanted))
            distances *= np.maximum(distances / (to_unwanted + 1), 1)
        distances = _reranked(table, distances, scope.allows_stills(table.stills), wanted)
        scores = calibrate(distances, population, _TYPICAL_DISTANCE)
        return whole_or_part(scope, example, table.stills, scores, subwindows.COLOR_AND_TEXTURE)

    def summary(self) -> str:
        return _("Looks alike")

    def _described(self, scope: Scope, field: str) -> list[Arrays]:
        items = dict.fromkeys(self.validated_data[field])
        return [Example.of_item(scope, item, field=field).arrays(EXTRACTOR) for item in items]


def _distances(table: "Table", model: Arrays) -> np.ndarray:
    return table.scan(
        lambda segment: (
            l1_distances(segment.arrays["appearance"], model["appearance"][0])
            + outline_distances(segment.arrays["outline"], model["outline"][0])
        )
    )


def _reranked(table: "Table", distances: np.ndarray, allowed: np.ndarray, wanted: list[Arrays]) -> np.ndarray:
    def rows(appearances: np.ndarray, outlines: np.ndarray) -> np.ndarray:
        return np.hstack([appearances, facing(outlines, wanted[0]["outline"][0])])

    examples = np.concatenate([rows(arrays["appearance"], arrays["outline"]) for arrays in wanted])
    return rerank(
        distances,
        allowed,
        examples,
        lambda at: rows(table.gather("appearance", at), table.gather("outline", at)),
    )
