"""Search for pictures that look alike, steered by others that are more or less wanted."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors import Arrays
from features.extractors.appearance import EXTRACTOR
from features.vision import subwindows
from features.vision.histograms import l1_distances
from features.vision.outline import facing, mirrored, outline_distances
from features.vision.reranking import MOST_EXAMPLES, rerank
from search.clauses.example import Example, ExampleClause
from search.clauses.fields import ItemId
from search.clauses.parts import whole_or_part
from search.hits import Hits
from search.indexes.looks import LIKENESS, WINDOWS
from search.indexes.segment import Rows
from search.indexes.sketches import Probe
from search.learned import indexes as learned_indexes
from search.learned.blending import blended
from search.learned.looks import alike
from search.library import Scope
from search.measuring import Measured, measured

MOST_FEEDBACK = MOST_EXAMPLES - 1
_TYPICAL_DISTANCE = 9000
_LEARNED_SHARE_OF_A_PART = 0.75  # only the sub-windows can tell where in a picture the part is


class Similar(ExampleClause):
    """Pictures that look like the example in color, texture and shape. With a box, parts of pictures too.

    With the `semantic` extra, pictures that show the same kind of thing.
    """

    more = serializers.ListField(
        child=ItemId(), default=list, max_length=MOST_FEEDBACK, help_text="Items to find more like."
    )
    less = serializers.ListField(
        child=ItemId(), default=list, max_length=MOST_FEEDBACK, help_text="Items to find fewer like."
    )

    indexes, costly = (LIKENESS.index, WINDOWS, learned_indexes.LIKENESS.index), False

    def score(self, scope: Scope) -> Hits:
        example = self.example(scope)
        asked = [example, *self._examples(scope, "more")], self._examples(scope, "less")
        share = _LEARNED_SHARE_OF_A_PART if example.box else 1
        return blended(scope, partial(alike, *asked), partial(_look_alike, *asked), share, bool(example.box))

    def summary(self) -> str:
        return _("Looks alike")

    def _examples(self, scope: Scope, field: str) -> list[Example]:
        return [
            Example.of_item(scope, item, field=field) for item in dict.fromkeys(self.validated_data[field])
        ]


def _look_alike(examples: list[Example], shunned: list[Example], scope: Scope) -> Hits:
    wanted, unwanted = ([each.arrays(EXTRACTOR) for each in group] for group in (examples, shunned))
    whole = measured(scope, EXTRACTOR, partial(_mean_distances, wanted), _probe(wanted))
    distances = whole.distances
    if unwanted:
        to_unwanted = whole.table.measure(partial(_least_distances, unwanted), whole.positions)
        distances = distances * np.maximum(distances / (to_unwanted + 1), 1)
    whole = replace(whole, distances=_reranked(whole, distances, wanted))
    return whole_or_part(whole, _TYPICAL_DISTANCE, examples[0], subwindows.COLOR_AND_TEXTURE)


def _distances(model: Arrays, rows: Rows) -> np.ndarray:
    by_appearance = l1_distances(rows["appearance"], model["appearance"][0])
    return by_appearance + outline_distances(rows["outline"], model["outline"][0])


def _mean_distances(models: list[Arrays], rows: Rows) -> np.ndarray:
    """A geometric mean is 0 for a copy of any one example."""
    return reduce(np.multiply, (_distances(model, rows) ** (1 / len(models)) for model in models))


def _least_distances(models: list[Arrays], rows: Rows) -> np.ndarray:
    return reduce(np.minimum, (_distances(model, rows) for model in models))


def _probe(wanted: list[Arrays]) -> Probe:
    """Look near each example, and near its mirror image."""
    appearances, outlines = (
        np.concatenate([each[name] for each in wanted]) for name in ("appearance", "outline")
    )
    return LIKENESS.near(
        {
            "appearance": np.vstack([appearances, appearances]),
            "outline": np.vstack([outlines, mirrored(outlines)]),
        }
    )


def _reranked(whole: Measured, distances: np.ndarray, wanted: list[Arrays]) -> np.ndarray:
    def rows(appearances: np.ndarray, outlines: np.ndarray) -> np.ndarray:
        return np.hstack([appearances, facing(outlines, wanted[0]["outline"][0])])

    examples = np.concatenate([rows(arrays["appearance"], arrays["outline"]) for arrays in wanted])
    return rerank(
        distances, examples, lambda at: rows(whole.gather("appearance", at), whole.gather("outline", at))
    )
