"""Completes what a visitor is typing, and mends its spelling, from the words of published items."""

import re
from difflib import get_close_matches

from django.db.models import Count, IntegerField, OuterRef, Q, Subquery

from catalog.models import Concept, ConceptName, ItemTerm
from catalog.words import folding
from search.words import index

SUGGESTIONS = 8
BROADER_SUGGESTIONS = 3
MOST_RESPELLED = 8
MOST_COUNTED = 1000  # uses of a word: each is a look-up, and beyond this all words are common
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


class _RowCount(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) AS counted)"
    output_field = IntegerField()


def _public_terms(keys: Q) -> dict[str, str]:
    """By key, how a published item spells each. The commonest come first."""
    uses = ItemTerm.objects.published().filter(key=OuterRef("key")).values("text")
    # An aggregate makes the database group first, so that the subqueries run once a key.
    grouped = ItemTerm.objects.filter(keys).values("key").annotate(Count("key"))
    terms = grouped.annotate(shown=Subquery(uses[:1]), count=_RowCount(uses[:MOST_COUNTED]))
    return {term["key"]: term["shown"] for term in terms.order_by("-count", "key") if term["count"]}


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
