"""The terms of one record, each with its sense."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from catalog.models.thesaurus import SUBJECT_WEIGHT
from catalog.words import folding, hierarchy, senses
from catalog.words.terms import Role, Term, terms
from catalog.words.wordnet import Synset

TITLE_WEIGHT = 1.0
DESCRIPTION_WEIGHT = 0.3
NEIGHBORS = 6  # terms on either side, and as many from the head of each other part of the record
MOST_TERMS = 500  # of one field; the rest is still found by its exact words


@dataclass(frozen=True)
class Meaning:
    text: str
    weight: float
    synset: Synset | None = None


def meanings(title: str, description: str, creator: str, keywords: Mapping[str, float]) -> dict[str, Meaning]:
    """A record's terms by key. A word keeps one sense throughout a record."""
    found: dict[str, Meaning] = {}
    in_prose: set[str] = set()
    for term, weight, context, is_keyword in _occurrences(title, description, keywords):
        key = term.key
        known = found.get(key) or Meaning(term.text, weight)
        synset = known.synset
        # A keyword drawn from "the dog barks" has lost its sentence, which told that it is no tree's bark.
        if not synset and not (is_keyword and weight < 1 and key in in_prose):
            synset = senses.choose(term, context)
            if synset and weight < SUBJECT_WEIGHT and not hierarchy.is_browsable(synset):
                synset = None  # a passing mention counts only if it is of something visible
        if not is_keyword:
            in_prose.add(key)
        found[key] = Meaning(known.text, max(weight, known.weight), synset)
    for text, weight in keywords.items():
        found.setdefault(folding.key(text), Meaning(text, weight))
    for name in islice(terms(creator, join=False), MOST_TERMS):
        found.setdefault(name.key, Meaning(name.text, DESCRIPTION_WEIGHT))
    found.pop("", None)
    return found


def _occurrences(
    title: str, description: str, keywords: Mapping[str, float]
) -> Iterator[tuple[Term, float, list[Term], bool]]:
    """Each term with its weight, its context, and whether it comes from a keyword."""
    listed = ((term, weight) for text, weight in keywords.items() for term in terms(text))
    parts = [
        [(term, TITLE_WEIGHT) for term in islice(terms(title), MOST_TERMS)],
        [(term, DESCRIPTION_WEIGHT) for term in islice(terms(description), MOST_TERMS)],
        list(islice(listed, MOST_TERMS)),
    ]
    for part in parts:
        heads = [term for other in parts if other is not part for term, _ in other[:NEIGHBORS]]
        for place, (term, weight) in enumerate(part):
            near = [other for other, _ in part[max(place - NEIGHBORS, 0) : place + NEIGHBORS + 1]]
            context = [other for other in near + heads if other.role is not Role.NAME]
            yield term, weight, context, part is parts[-1]
