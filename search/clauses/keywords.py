"""Words in an item's record."""

from dataclasses import replace

import numpy as np
from rest_framework import serializers

from search.clauses.base import Clause, Kind
from search.combining import joined
from search.errors import BadQuery
from search.hits import Hits
from search.library import Scope
from search.words import index
from search.words.expansion import Expansion
from search.words.query import All, AnyOf, Not, Query, QueryTooLarge, bounded, parse, phrase

# The lowest and highest scores. Any item with the words themselves comes before any found by expansion.
EXACT_SCORES = (0.6, 1.0)
EXPANDED_SCORES = (0.2, 0.55)
NOTED_ITEMS = 50  # the best of those found by expansion, whose words the notes name


class Keywords(Clause):
    """Items whose title, keywords, creator, description, other fields or file names have the words.

    Case, accents and plurals are ignored. Every word must be there, unless OR joins them.
    """

    kind = Kind.SET

    text = serializers.CharField(
        max_length=5000, help_text='Words, "phrases", AND, OR, NOT or -word, and brackets.'
    )
    expand = serializers.BooleanField(
        default=True, help_text="Also find synonyms and narrower words: a beagle for dog. They rank lower."
    )

    def score(self, scope: Scope) -> Hits:
        try:
            query = parse(self.validated_data["text"])
        except QueryTooLarge as error:
            raise BadQuery("text", str(error)) from None
        if query is None:
            return Hits.of_set(np.empty(0, np.int64))
        expansion = Expansion(query if self.validated_data["expand"] else None)
        exact, wide = (bounded(expansion.apply(query, wanted)) for wanted in (False, True))
        if isinstance(wide, Not):
            return Hits.of_set(scope.without(index.matching(wide.part)))
        # The words in the order typed find nothing new, and lift the items that have them so.
        in_order = phrase(query.parts) if isinstance(query, All) else None
        hits = _hits(scope, AnyOf((exact, in_order)) if in_order else exact, EXACT_SCORES)
        if wide == exact:
            return hits
        more = _hits(scope, All((wide, Not(exact))), EXPANDED_SCORES)
        notes = tuple(expansion.notes(more.items[more.ranked(NOTED_ITEMS)].tolist()))
        return replace(joined(hits, more), notes=notes)

    def summary(self) -> str:
        return self.validated_data["text"]


def _hits(scope: Scope, query: Query, scores: tuple[float, float]) -> Hits:
    items, relevance = index.ranked(query, scope.allows)
    return Hits(items, np.interp(relevance, (0, relevance.max(initial=1e-12)), scores))
