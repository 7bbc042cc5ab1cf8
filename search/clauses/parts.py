"""How an example with a box also matches a part of a picture."""

import numpy as np

from features.extractors.subwindows import EXTRACTOR
from features.vision.geometry import WHOLE, Match
from features.vision.subwindows import best_part, part_distances
from search.clauses.example import Example
from search.combining import union
from search.hits import Hits
from search.indexes.looks import WINDOWS
from search.indexes.sketches import nearest_in
from search.measuring import Measured, measured

_TYPICAL_DISTANCE_A_BIN = 16
_SLACK = 3


def whole_or_part(whole: Measured, typical: float, example: Example, bins: range) -> Hits:
    """Hits from the distances of whole stills, or of their sub-windows where the example has a box and those
    do better. `bins` say what to compare windows by."""
    if (box := example.box) is None:
        return whole.hits(typical)
    model = example.arrays(EXTRACTOR)["windows"][0]
    probe = nearest_in(WINDOWS, bins, model[:, 0], _SLACK)
    parts = measured(whole.scope, EXTRACTOR, lambda rows: part_distances(rows["windows"], model, bins), probe)
    # No window need coincide with the box, but the picture that it was drawn on holds it exactly.
    own = np.array(
        [example.still] if example.still and parts.table.arrays_of(example.still) else [], np.int64
    )

    def locate(index: int) -> list[Match]:
        index -= len(own)
        if index < 0:
            return [Match(box)]
        if index < len(whole.positions):
            return [Match(WHOLE)]
        windows = parts.gather("windows", np.array([index - len(whole.positions)]))[0]
        return [Match(best_part(windows, model, bins))]

    stills = np.concatenate([own, whole.stills, parts.stills])
    scores = [np.ones(len(own)), whole.scores(typical), parts.scores(_TYPICAL_DISTANCE_A_BIN * len(bins))]
    hits = Hits.of_stills(whole.scope, stills, np.concatenate(scores), locate)
    found = [each.found for each in (whole, parts) if each.found is not None]
    return hits.out_of(union([hits.items, *found], whole.scope.items) if found else None)
