"""Completes what a visitor is typing, and mends its spelling, from the words of published items."""

import re
from difflib import get_close_matches

from django.db.models import Count, OuterRef, Q, Subquery

from catalog.models import Concept, ConceptName, ItemTerm
from catalog.words import folding
from search.words import index

SUGGESTIONS = 8
BROADER_SUGGESTIONS = 3
MOST_RESPELLED = 8
# Shorter words are too near to too many others, and include the operators.
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_WORD = re.compile(r"[^\s()\"“”„«»「」]+")


def completions(typed: str) -> list[str]:
    """The text with its last word or words finished, commonest first: "a polar b" gives "a polar bear"."""
    words = list(_WORD.finditer(typed))
    if not words or words[-1].end() < len(typed):
        return []
    found: dict[str, str] = {}
    for word in words[-folding.LONGEST_COMPOUND :]:
        for term in _terms_starting(typed[word.start() :]):
            text = typed[: word.start()] + term
            found.setdefault(folding.key(text), text)
    return list(found.values())[:SUGGESTIONS]


def respelled(typed: str) -> str:
    """The text with each word that no item has replaced by the nearest that one has, if any is near."""
    return _LONG_WORD.sub(lambda word: _nearest(word[0]), typed, MOST_RESPELLED)


def _public_terms(keys: Q) -> dict[str, str]:
    """By key, how a published item spells each. The commonest come first.

    They are counted in all items, by the keys' index alone: counting the published would look up every item.
    """
    shown = ItemTerm.objects.published().filter(key=OuterRef("key")).values("text")[:1]
    counted = ItemTerm.objects.filter(keys).values("key").annotate(count=Count("key"))
    terms = counted.annotate(shown=Subquery(shown)).order_by("-count", "key").values_list("key", "shown")
    return {key: text for key, text in terms if text}


def _nearest(word: str) -> str:
    key = folding.key(word)
    # People seldom slip in the first two letters, and those are what the index can look up.
    shown = _public_terms(index.key_starts_with(key[:2]))
    near = [] if key in shown else get_close_matches(key, shown, 1, cutoff=0.75)
    return shown[near[0]] if near else word


def _terms_starting(start: str) -> list[str]:
    words = folding.words(start)
    if not words or (len(start) < 2 and start.isascii()):
        return []
    prefix = " ".join([*map(folding.singular, words[:-1]), words[-1]])
    starts = index.key_starts_with(prefix)
    # A finished plural is no prefix of its singular.
    used = list(_public_terms(starts | Q(key=folding.key(start))).values())[:SUGGESTIONS]
    # "animal" is worth offering although no item uses the word.
    names = ConceptName.objects.filter(starts, concept__is_browsable=True)
    concepts = Concept.objects.filter(pk__in=names.values("concept")).public().values_list("label", flat=True)
    labels = [label for label in concepts if folding.key(label).startswith(prefix) and label not in used]
    broader = sorted(labels, key=len)[:BROADER_SUGGESTIONS]
    return used[: SUGGESTIONS - len(broader)] + broader
