"""A graded clause's answer by the learned features, together with its answer by its own."""

from collections.abc import Callable

import numpy as np
from django.conf import settings

from features.extractors.learned import EXTRACTOR
from features.learned.client import Unavailable
from search.combining import union
from search.hits import Evidence, Hits
from search.library import Scope

_LEAST_SCORE = 1e-9


def has_learned(scope: Scope) -> bool:
    return settings.CBIRD_SEMANTIC and bool(scope.table(EXTRACTOR).segments)


def blended(
    scope: Scope,
    learned: Callable[[Scope], Hits],
    plain: Callable[[Scope], Hits],
    share: float,
    plain_matches: bool = False,
) -> Hits:
    """The `learned` score counts by `share`, and locates the matches unless `plain_matches`.

    An item that has no learned features yet has its `plain` score, and so have all if the networks cannot be had.
    """
    if not (share and has_learned(scope)):
        return plain(scope)
    try:
        ours = learned(scope)
    except Unavailable:
        return plain(scope)
    is_complete = len(ours.found) == len(scope.items)
    if share == 1 and is_complete:
        return ours
    asked = np.empty(0, np.int64) if is_complete else scope.without(ours.found)
    theirs = plain(scope.narrowed(union([asked, ours.items], scope.items) if share < 1 else asked))

    items = union([ours.items, theirs.items], scope.items)
    # What the plain search passed over is no better than the worst that it kept.
    odds = np.full(len(items), _log_odds(theirs.scores).min(initial=0))
    odds[items.searchsorted(theirs.items)] = _log_odds(theirs.scores)
    at = items.searchsorted(ours.items)
    odds[at] = share * _log_odds(ours.scores) + (1 - share) * odds[at]

    def evidence(index: int) -> Evidence:
        sources = (theirs, ours) if plain_matches else (ours, theirs)
        places = ((hits, hits.index_of(items[index])) for hits in sources)
        return next(hits.evidence(place) for hits, place in places if place is not None)

    found = union([ours.found, theirs.found], scope.items) if ours.unlisted or theirs.unlisted else None
    return Hits(items, 1 / (1 + np.exp(-odds)), evidence).out_of(found)


def _log_odds(scores: np.ndarray) -> np.ndarray:
    """For a calibrated score, this is about the standard deviations by which a picture stands out."""
    scores = scores.clip(_LEAST_SCORE, 1 - _LEAST_SCORE)
    return np.log(scores / (1 - scores))
