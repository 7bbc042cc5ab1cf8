"""A second look, for `object` and `copies`, at the pictures that DINOv2 finds most like the example.

Likeness alone finds nothing: each picture is still verified, and located, by its pixels.
"""

from collections.abc import Iterable

import numpy as np

from features.extractors.learned import EXTRACTOR
from features.extractors.objects import EXTRACTOR as OBJECTS
from features.learned.client import Unavailable
from features.vision.learned import second_look
from features.vision.learned.vectors import unit
from features.vision.objects.copies import find_copies
from features.vision.objects.finding import Sought
from features.vision.objects.sighting import Sighting
from search.clauses.example import Example
from search.indexes.objects import StoredHoldings
from search.learned.blending import has_learned
from search.learned.looks import by_look, look_of
from search.library import Scope

SKETCHED = 1000  # the stills that are measured in a large library
FEW_VIEWS = 25
COPY_SUSPECTS, COPY_LIKENESS = 40, 0.75

Found = dict[int, list[Sighting]]


def more_objects(scope: Scope, example: Example, sought: Sought, found: Found) -> Found:
    """Occurrences in pictures other than those `found`."""
    if (look := _look(scope, example)) is None:
        return {}
    more = _look_again(scope, look, sought, found)
    # Only of an object that has shown few of its sides so far are the new views worth following too.
    if more and len(found | more) < FEW_VIEWS:
        more |= _look_again(scope, look, sought, found | more)
    return more


def _look_again(scope: Scope, look: np.ndarray, sought: Sought, found: Found) -> Found:
    sure = [picture for picture, each in found.items() if each[0].confidence >= second_look.SURE]
    leads = {
        picture: each for picture, each in _looks(scope, sure).items() if each @ look >= second_look.FILLED
    }
    weights = [1, *(found[picture][0].confidence for picture in leads)]
    expanded = np.average([look, *leads.values()], axis=0, weights=weights)
    rivals = _looks(scope, _nearest(scope, expanded, second_look.RIVALS, found))
    if not (suspected := second_look.suspects(expanded, rivals)):
        return {}
    asking = second_look.nearest_leads([rivals[each] for each in suspected], leads)
    sightings = second_look.verify(
        _holdings(scope, suspected), sought, [found[each][0] for each in asking], suspected
    )
    return {each.picture: [each] for each in sightings}


def more_copies(scope: Scope, example: Example, found: Found) -> Found:
    """Among so few pictures every keypoint's match is read, however common its word is in the library."""
    if (look := _look(scope, example)) is None:
        return {}
    nearest = _looks(scope, _nearest(scope, look, COPY_SUSPECTS, found))
    suspected = [picture for picture, each in nearest.items() if each @ look >= COPY_LIKENESS]
    copies = find_copies(_holdings(scope, suspected), example.picture) if suspected else []
    return {each.picture: [each] for each in copies}


def _look(scope: Scope, example: Example) -> np.ndarray | None:
    try:
        return unit(look_of(example, scope)[0]) if has_learned(scope) else None
    except Unavailable:
        return None


def _looks(scope: Scope, pictures: list[int]) -> dict[int, np.ndarray]:
    """Of those that have one."""
    table, stills = scope.table(EXTRACTOR), scope.table(OBJECTS).stills
    described = {picture: table.arrays_of(int(stills[picture])) for picture in pictures}
    return {picture: unit(arrays["look"][0]) for picture, arrays in described.items() if arrays}


def _nearest(scope: Scope, look: np.ndarray, count: int, found: Found) -> list[int]:
    """Pictures that are not among those `found`, the most alike first."""
    near = by_look(scope.with_shortlist(SKETCHED), look[None])
    pictures = scope.table(OBJECTS).positions(near.stills[np.argsort(near.distances, kind="stable")])
    return pictures[(pictures >= 0) & ~np.isin(pictures, list(found))][:count].tolist()


def _holdings(scope: Scope, pictures: Iterable[int]) -> StoredHoldings:
    table = scope.table(OBJECTS)
    allowed = np.zeros(len(table.stills), bool)
    allowed[list(pictures)] = True
    return StoredHoldings(table.segments, allowed)
