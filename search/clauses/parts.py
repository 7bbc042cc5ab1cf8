"""How an example with a box also matches a part of a picture."""

import numpy as np

from features.extractors.subwindows import EXTRACTOR
from features.vision.geometry import WHOLE, Match
from features.vision.subwindows import best_part, part_distances
from search.clauses.example import Example
from search.hits import Hits
from search.measuring import Measured, measured

_TYPICAL_DISTANCE_A_BIN = 16


def whole_or_part(whole: Measured, typical: float, example: Example, bins: range) -> Hits:
    """Hits from the distances of whole stills, or of their sub-windows where the example has a box and those
    do better. `bins` say what to compare windows by."""
    if example.box is None:
        return whole.hits(typical)
    model = example.arrays(EXTRACTOR)["windows"][0]
    parts = measured(whole.scope, EXTRACTOR, lambda rows: part_distances(rows["windows"], model, bins))
    stills, part_scores = parts.stills, parts.scores(_TYPICAL_DISTANCE_A_BIN * len(bins))
    # No window need coincide with the box, but the picture that it was drawn on holds it exactly.
    part_scores[stills == example.still] = 1

    def locate(index: int) -> list[Match]:
        index -= len(whole.positions)
        if index < 0:
            return [Match(WHOLE)]
        if example.box and stills[index] == example.still:
            return [Match(example.box)]
        return [Match(best_part(parts.gather("windows", np.array([index]))[0], model, bins))]

    scores = np.concatenate([whole.scores(typical), part_scores])
    return Hits.of_stills(whole.scope, np.concatenate([whole.stills, stills]), scores, locate)
