"""Several clauses' hits as one list, and what each clause gave to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from search.hits import Evidence, Hits
from search.selection import ascending


def both(items: np.ndarray, parts: Sequence[Hits], weights: np.ndarray) -> Hits:
    """`items` are listed by all the parts. Each scores their geometric mean, by weights that sum to 1."""
    means = np.ones(len(items))
    for part, weight in zip(parts, weights, strict=True):
        if weight:
            means *= part.scores_of(items) ** weight
    return _explained(items, means, parts, weights)


def either(items: np.ndarray, parts: Sequence[Hits], weights: np.ndarray) -> Hits:
    """`items` are all that the parts list. Each scores as the chance that one of the parts is right about it."""
    missed = np.ones(len(items))
    for part, weight in zip(parts, weights, strict=True):
        missed[items.searchsorted(part.items)] *= 1 - weight * part.scores
    return _explained(items, 1 - missed, parts, weights)


def joined(first: Hits, second: Hits) -> Hits:
    """The hits of one clause in two searches. For an item in both, the first counts."""
    items, places = np.unique(np.concatenate([first.items, second.items]), return_index=True)

    def evidence(index: int) -> Evidence:
        place = int(places[index])
        return (
            first.evidence(place) if place < len(first.items) else second.evidence(place - len(first.items))
        )

    return Hits(items, np.concatenate([first.scores, second.scores])[places], evidence, first.notes)


def union(lists: Sequence[np.ndarray], everything: np.ndarray) -> np.ndarray:
    """In ascending order, the items of these parts of `everything`."""
    if any(len(items) == len(everything) for items in lists):
        return everything
    return ascending(np.concatenate(lists))


def _explained(items: np.ndarray, scores: np.ndarray, parts: Sequence[Hits], weights: np.ndarray) -> Hits:
    """Hits whose evidence divides each score among the parts, in proportion to their weighted scores."""

    def evidence(index: int) -> Evidence:
        found = [
            (float(weight), float(part.scores[place]), part.evidence(place))
            for part, weight in zip(parts, weights, strict=True)
            if (place := part.index_of(items[index])) is not None
        ]
        scale = float(scores[index]) / (sum(weight * score for weight, score, _ in found) or 1)
        reasons = [
            replace(reason, share=reason.share * weight * scale)
            for weight, _, each in found
            for reason in each.reasons
        ]
        # A shot is shown by one of its frames: the one with located matches, or else the best.
        found.sort(key=lambda entry: (not entry[2].matches, entry[2].still is None, -entry[1]))
        still = found[0][2].still
        matches = [match for _, _, each in found if each.still == still for match in each.matches]
        return Evidence(tuple(reasons), still, tuple(matches))

    return Hits(items, scores, evidence, tuple(dict.fromkeys(note for part in parts for note in part.notes)))
