"""Widens a query's words to their concepts, and so to their synonyms and to everything narrower."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from catalog.models import ConceptName, ItemTerm
from catalog.models.thesaurus import spellings
from catalog.words.folding import LONGEST_COMPOUND
from catalog.words.stopwords import LINKING_WORDS
from search.words.models import concept_token
from search.words.query import All, AnyOf, Not, Query, Words, joined, phrase

WORDS_IN_A_NOTE = 6
MOST_NOTES = 5


class Expansion:
    """The concepts that a query's words and compounds mean in this library. "Phrases" are left as typed."""

    def __init__(self, query: Query | None = None) -> None:
        """With no query, an expansion that widens nothing."""
        keys = {words: spellings(words.typed) for words in _expandable(query)} if query else {}
        concepts = defaultdict(list)
        names = ConceptName.objects.filter(key__in=set().union(*keys.values()))
        for key, concept in names.values_list("key", "concept"):
            concepts[key].append(concept)
        meant = {words: sorted({one for key in keys[words] for one in concepts[key]}) for words in keys}
        self.concepts = {words: ids for words, ids in meant.items() if ids}

    def apply(self, query: Query, wanted: bool, excluded: bool = True) -> Query:
        """The query without its linking words, and with its wanted or its excluded words widened."""
        if isinstance(query, Words):
            return self._or_concepts(query, query) if wanted else query
        if isinstance(query, Not):
            return Not(self.apply(query.part, excluded, wanted))
        if isinstance(query, AnyOf):
            return AnyOf(tuple(self.apply(part, wanted, excluded) for part in query.parts))
        has_substance = not all(isinstance(part, Not) or _is_linking(part) for part in query.parts)
        parts: list[Query] = []
        rest = query.parts
        while rest:
            known = (pair for pair in _compounds(rest) if wanted and pair[0] in self.concepts)
            compound, length = next(known, (None, 1))
            if kept := [part for part in rest[:length] if not (has_substance and _is_linking(part))]:
                apart = joined(All, [self.apply(part, wanted, excluded) for part in kept])
                parts.append(self._or_concepts(compound, apart) if compound else apart)
            rest = rest[length:]
        return joined(All, parts)

    def notes(self, items: list[int]) -> Iterator[str]:
        """Sentences that name the words by which these items were found."""
        for words, concepts in list(self.concepts.items())[:MOST_NOTES]:
            terms = ItemTerm.objects.filter(item__in=items, concept__lineage__in=concepts)
            found = Counter(terms.exclude(key=" ".join(words.tokens)).values_list("text", flat=True))
            if found:
                names = [text for text, _count in found.most_common(WORDS_IN_A_NOTE)]
                names += ["…"] * (len(found) > WORDS_IN_A_NOTE)
                yield _("“%(typed)s” also finds: %(names)s") % {
                    "typed": words.typed,
                    "names": ", ".join(names),
                }

    def _or_concepts(self, words: Words, query: Query) -> Query:
        tokens = [Words("", (concept_token(concept),)) for concept in self.concepts.get(words, ())]
        return joined(AnyOf, [query, *tokens])


def _is_plain(query: Query) -> bool:
    return isinstance(query, Words) and not query.is_quoted


def _is_linking(query: Query) -> bool:
    return isinstance(query, Words) and not query.is_quoted and query.typed.lower() in LINKING_WORDS


def _expandable(query: Query) -> Iterator[Words]:
    if isinstance(query, Words):
        if _is_plain(query) and not _is_linking(query):
            yield query
    elif isinstance(query, Not):
        yield from _expandable(query.part)
    else:
        for start, part in enumerate(query.parts):
            if isinstance(query, All):
                yield from (compound for compound, _length in _compounds(query.parts[start:]))
            yield from _expandable(part)


def _compounds(parts: Sequence[Query]) -> Iterator[tuple[Words, int]]:
    """Each compound that the first parts could spell, longest first, with how many parts it takes."""
    for length in range(min(LONGEST_COMPOUND, len(parts)), 1, -1):
        if all(map(_is_plain, parts[:length])) and (compound := phrase(parts[:length])):
            yield compound, length
