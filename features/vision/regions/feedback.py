"""Relevance feedback on color, texture and shape separately (figure 2).

The paper shows the controls and gives no rule. Each group of the query moves by Rocchio's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from features.vision.regions.description import Regions
from features.vision.regions.distance import GROUPS, LEVELS, group, normalized
from features.vision.regions.query import Query, matching_regions

REPULSION = 1.5
EMPHASIS = 3.0
FIRST_QUERY = 0.5  # the query counts as this many liked results
USUAL_SPREAD = 0.7 * LEVELS  # of one group, among regions that are alike


@dataclass(frozen=True)
class Mark:
    """A judged picture's regions, and the verdicts on those that matched: 1 like, -1 unlike, 0 none."""

    regions: Regions
    color: int = 0
    texture: int = 0
    shape: int = 0

    def verdicts(self) -> list[int]:
        """One for each group. Size goes with shape; failing that it goes, like the setting, with the majority."""
        overall = int((self.color + self.texture + self.shape) / 2)
        return [self.color, self.texture, self.shape, self.shape or overall, overall]


def refine(query: Query, marks: Sequence[Mark]) -> Query:
    """The query moved toward what was liked and away from the rest, with more weight on what was judged."""
    marks = [mark for mark in marks if len(mark.regions) and any(mark.verdicts())]
    if not marks:
        return query
    matched = np.array([mark.regions.vectors[matching_regions(query, mark.regions)] for mark in marks], float)
    verdicts = np.array([mark.verdicts() for mark in marks])
    vectors, factors = query.vectors.astype(np.float64), query.factors.copy()
    for number in range(len(GROUPS)):
        features, verdict = group(number), verdicts[:, number]
        liked = np.concatenate([[vectors[:, features]], matched[verdict > 0][..., features]])
        unliked = matched[verdict < 0][..., features]
        centre = np.average(liked, axis=0, weights=[FIRST_QUERY] + [1] * (len(liked) - 1))
        away = (centre - unliked).sum(axis=0) / (len(liked) + len(unliked))
        vectors[:, features] = centre + REPULSION * away
        # A group counts for more the more often it is judged, and the better the liked regions agree on it.
        spread = np.linalg.norm(liked - centre, axis=2).mean(axis=0)
        factors[:, number] *= 1 + EMPHASIS * np.abs(verdict).mean() * USUAL_SPREAD / (USUAL_SPREAD + spread)
    return replace(
        query, vectors=np.rint(vectors.clip(-LEVELS, LEVELS)).astype(np.int8), factors=normalized(factors)
    )
