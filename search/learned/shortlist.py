"""A second look, for `object` and `copies`, at the pictures that DINOv2 finds most like the example.

Likeness alone finds nothing: each picture is still verified, and located, by its pixels.
"""

from dataclasses import dataclass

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
SHORTLIST = 40
FEW_VIEWS = 25
COPY_LIKENESS = 0.75

Found = dict[int, list[Sighting]]


@dataclass(frozen=True)
class _Shortlist:
    """`pictures` are numbered as in `holdings`, which allows only them, and come most alike first."""

    holdings: StoredHoldings
    pictures: np.ndarray
    likeness: np.ndarray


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
    expanded = look + sum(found[picture][0].confidence * each for picture, each in leads.items())
    listed = _shortlist(scope, expanded, second_look.LEAST_LIKENESS, found)
    if not len(listed.pictures):
        return {}
    asking = second_look.nearest_leads(list(_looks(scope, listed.pictures.tolist()).values()), leads)
    likeness = dict(zip(listed.pictures.tolist(), listed.likeness.tolist(), strict=True))
    sightings = second_look.verify(listed.holdings, sought, [found[each][0] for each in asking], likeness)
    return {each.picture: [each] for each in sightings}


def more_copies(scope: Scope, example: Example, found: Found) -> Found:
    """Among so few pictures every keypoint's match is read, however common its word is in the library."""
    if (look := _look(scope, example)) is None:
        return {}
    listed = _shortlist(scope, look, COPY_LIKENESS, found)
    copies = find_copies(listed.holdings, example.picture) if len(listed.pictures) else []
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


def _shortlist(scope: Scope, look: np.ndarray, least: float, found: Found) -> _Shortlist:
    table, near = scope.table(OBJECTS), by_look(scope.with_shortlist(SKETCHED), look[None])
    pictures, likeness = table.positions(near.stills), 1 - near.distances
    kept = np.flatnonzero((likeness >= least) & (pictures >= 0) & ~np.isin(pictures, list(found)))
    kept = kept[np.argsort(-likeness[kept], kind="stable")[:SHORTLIST]]
    allowed = np.zeros(len(table.stills), bool)
    allowed[pictures[kept]] = True
    return _Shortlist(StoredHoldings(table.segments, allowed), pictures[kept], likeness[kept])
