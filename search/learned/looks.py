"""`similar` and `illumination` by the learned features."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from features.extractors.learned import EXTRACTOR, tokens_of
from features.vision.learned import likeness
from features.vision.learned.vectors import cosines
from search.clauses.example import Example
from search.hits import Hits
from search.indexes.segment import Rows
from search.learned.indexes import LIKENESS, LOOK
from search.library import Scope
from search.measuring import Measured, measured, sample_positions

TYPICAL_LOOK_DISTANCE = 0.9
_SAME = 1e-5  # rounding leaves this much between a picture and itself


def alike(wanted: Sequence[Example], unwanted: Sequence[Example], scope: Scope) -> Hits:
    described = [example.arrays(EXTRACTOR) for example in wanted]
    models = {name: np.concatenate([each[name] for each in described]) for name in ("meaning", "look")}
    examples, shunned = _joined(models), [_joined(example.arrays(EXTRACTOR)) for example in unwanted]

    def own(rows: Rows) -> np.ndarray:
        # A geometric mean is 0 for a copy of any one example.
        return np.prod(_distances(rows, examples) ** (1 / len(examples)), axis=0)

    found = measured(scope, EXTRACTOR, own, LIKENESS.near(models))
    if not len(found.positions):
        return found.hits(likeness.TYPICAL_DISTANCE)
    # A picture is pushed out by as many times as it is nearer to an unwanted one than to the examples.
    pushed = np.ones(len(found.positions))
    if shunned:
        to_shunned = found.table.measure(partial(_least_distances, np.concatenate(shunned)), found.positions)
        pushed = np.maximum(found.distances / (to_shunned + _SAME), 1)
    nearest = np.argsort(found.distances * pushed)[: likeness.SHORTLIST]
    nearest = nearest[(found.distances[nearest] > 0) & (pushed[nearest] == 1)]
    center = likeness.neighborhood(
        examples, likeness.joined(found.gather("meaning", nearest), found.gather("look", nearest))
    )

    def mixed(plain: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return likeness.mixed(plain, found.table.measure(partial(_least_distances, center), positions))

    population = mixed(found.population, sample_positions(scope.whole, EXTRACTOR))
    refined = replace(
        found, distances=mixed(found.distances, found.positions) * pushed, population=population
    )
    return refined.hits(likeness.TYPICAL_DISTANCE)


def same_look(example: Example, scope: Scope) -> Hits:
    """DINOv2 was trained to ignore changes of color and light."""
    return by_look(scope, look_of(example, scope)).hits(TYPICAL_LOOK_DISTANCE)


def by_look(scope: Scope, look: np.ndarray) -> Measured:
    """The distances, as 1 less the cosine, from a (1, length) vector."""
    return measured(
        scope,
        EXTRACTOR,
        lambda rows: np.maximum(1 - cosines(rows["look"], look)[0], 0),
        LOOK.near({"look": look}),
    )


def look_of(example: Example, scope: Scope) -> np.ndarray:
    stored = scope.table(EXTRACTOR).arrays_of(example.still) if example.still and not example.box else None
    return stored["look"] if stored else tokens_of(example.picture)[0][None]


def _joined(rows: Rows) -> np.ndarray:
    return likeness.joined(rows["meaning"], rows["look"])


def _distances(rows: Rows, examples: np.ndarray) -> np.ndarray:
    apart = likeness.distances(rows["meaning"], rows["look"], examples)
    return np.where(apart < _SAME, 0, apart)


def _least_distances(examples: np.ndarray, rows: Rows) -> np.ndarray:
    return _distances(rows, examples).min(axis=0)
