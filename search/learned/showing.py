"""The pictures that show what a text says."""

import numpy as np

from features.extractors.learned import EXTRACTOR
from features.vision.learned import meaning
from search.hits import Hits
from search.learned.indexes import MEANING
from search.library import Scope
from search.measuring import Measured, allowed_positions, measured, sample_positions

SHORTLIST = 4000
SPARE = 4  # a shortlist is to be this many times as long as the list of matches


def showing(scope: Scope, text: np.ndarray) -> Hits:
    """All the matches of a text's vector. The whole library decides, so a filter only ever takes some away."""
    whole, direction = scope.whole, meaning.directions(text[None])[0]
    size = int(np.count_nonzero(allowed_positions(whole, EXTRACTOR)))
    found = _likeliest(whole, direction, SHORTLIST)
    sampled = found.population[~np.isin(sample_positions(whole, EXTRACTOR), found.positions)]
    least = meaning.cut_off(text, found.distances, sampled, size)
    missed = (size - len(found.positions)) * np.count_nonzero(sampled >= least) // max(len(sampled), 1)
    length = SPARE * int(np.count_nonzero(found.distances >= least) + missed)
    if length > SHORTLIST and len(found.positions) < size:
        found = _likeliest(whole, direction, length)
    fitting, scores = np.flatnonzero(found.distances >= least), np.empty(0)
    if len(fitting):
        scores = meaning.scores(found.distances[fitting], found.gather("hubness", fitting))
    return Hits.of_stills(scope, found.stills[fitting], scores)


def _likeliest(scope: Scope, direction: np.ndarray, count: int) -> Measured:
    """Its `distances` are the fits, so higher is better."""
    probe = MEANING.near({"meaning": direction[None]}, kinship=0)
    return measured(
        scope.with_shortlist(count), EXTRACTOR, lambda rows: meaning.fits(rows["meaning"], direction), probe
    )
