"""How an example with a box also matches a part of a picture."""

import numpy as np

from features.extractors.subwindows import EXTRACTOR
from features.vision.geometry import WHOLE, Match
from features.vision.subwindows import best_part, part_distances
from search.calibration import calibrate
from search.clauses.example import Example
from search.hits import Hits
from search.library import Scope

_TYPICAL_DISTANCE_A_BIN = 16


def whole_or_part(
    scope: Scope, example: Example, stills: np.ndarray, scores: np.ndarray, bins: range
) -> Hits:
    """Hits from the scores of whole stills, or of their sub-windows where the example has a box and those
    do better. `bins` say what to compare windows by."""
    if example.box is None:
        return Hits.of_stills(scope, stills, scores)
    table, model = scope.table(EXTRACTOR), example.arrays(EXTRACTOR)["windows"][0]
    distances = table.scan(lambda segment: part_distances(segment.arrays["windows"], model, bins))
    population = distances[scope.sees_stills(table.stills)]
    part_scores = calibrate(distances, population, _TYPICAL_DISTANCE_A_BIN * len(bins))
    # No window need coincide with the box, but the picture that it was drawn on holds it exactly.
    part_scores[table.stills == example.still] = 1

    def locate(index: int) -> list[Match]:
        position = index - len(stills)
        if position < 0:
            return [Match(WHOLE)]
        if example.box and table.stills[position] == example.still:
            return [Match(example.box)]
        return [Match(best_part(table.gather("windows", np.array([position]))[0], model, bins))]

    return Hits.of_stills(
        scope, np.concatenate([stills, table.stills]), np.concatenate([scores, part_scores]), locate
    )
