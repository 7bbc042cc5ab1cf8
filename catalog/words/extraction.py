"""Keywords from running text (section 5.1 of the C-BIRD paper)."""

from collections.abc import Iterable

from catalog.words.terms import Role, terms

# A picture shows things, so verbs and adjectives count for less than nouns and names.
WEIGHT_OF_OTHER_WORDS = 0.6
# The share of its weight that a passage adds to a keyword which a weightier passage already gave.
WEIGHT_OF_A_REPEAT = 0.5


def weighted_keywords(passages: Iterable[tuple[str, float]]) -> dict[str, float]:
    """The keywords of (text, weight) passages, weightiest first. All weights run from 0 to 1.

    Stop words and numbers go, nouns become singular, compounds and people's names stay whole, and words
    that WordNet lacks are kept. A keyword weighs what its best passage does, and more if others repeat it.
    """
    spellings: dict[str, str] = {}
    weights: dict[str, float] = {}
    for text, weight in sorted(passages, key=lambda passage: -passage[1]):
        found: dict[str, float] = {}
        for term in terms(text):
            key = term.key
            spellings.setdefault(key, term.text)
            share = WEIGHT_OF_OTHER_WORDS if term.role is Role.OTHER else 1
            found[key] = max(found.get(key, 0), weight * share)
        for key, new in found.items():
            old = weights.get(key, 0)
            best, other = max(old, new), min(old, new)
            weights[key] = best + (1 - best) * other * WEIGHT_OF_A_REPEAT
    ranked = sorted(weights.items(), key=lambda entry: -entry[1])
    return {spellings[key]: round(weight, 3) for key, weight in ranked if key and weight > 0}
