"""Keeps each item's terms and concepts in step with its record."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from catalog.models import ConceptName, ItemTerm, Keyword, Reading
from catalog.models.keywords import NO_SENSE
from catalog.words import folding

# Raise this when the same words would be read differently. All items are then read again.
VERSION = 1


@dataclass(frozen=True)
class Wording:
    """The parts of a record that terms are drawn from."""

    title: str
    description: str
    creator: str
    keywords: Mapping[str, float]

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii((VERSION, self)).encode()).hexdigest()

    @property
    def is_empty(self) -> bool:
        return not (self.title or self.description or self.creator or self.keywords)


def read_items(ids: list[int], wordings: Mapping[int, Wording]) -> None:
    """Redo the terms of the items whose words have changed. An id with no wording has been deleted."""
    digests = dict(Reading.objects.filter(item__in=ids).values_list("item", "digest"))
    stale = {item: wording for item, wording in wordings.items() if digests.get(item) != wording.digest}
    dropped = [item for item in ids if item in stale or item not in wordings]
    if not dropped:
        return
    old = ItemTerm.objects.filter(item__in=dropped)
    former = {(term.item_id, term.key): term for term in old}
    if former:
        old.delete()
    if outdated := [item for item in dropped if item in digests]:
        Reading.objects.filter(item__in=outdated).delete()
    Reading.objects.bulk_create(
        Reading(item_id=item, digest=wording.digest, version=VERSION) for item, wording in stale.items()
    )
    worded = {item: wording for item, wording in stale.items() if not wording.is_empty}
    terms = _terms(worded) if worded else []
    for term in terms:
        if was := former.get((term.item_id, term.key)):
            term.pk = was.pk  # its page in the admin stays where it was
            if was.is_corrected:
                term.concept_id, term.is_corrected = was.concept_id, True
    ItemTerm.objects.bulk_create(terms)


def _terms(wordings: Mapping[int, Wording]) -> list[ItemTerm]:
    """The library's own terms come before the senses that librarians chose, and those before WordNet's."""
    # These load NLTK, which a process that only searches, or only publishes, never needs.
    from catalog.words.concepts import concept_ids
    from catalog.words.meanings import meanings
    from catalog.words.wordnet import wordnet

    found = {
        (item, key): meaning
        for item, wording in wordings.items()
        for key, meaning in meanings(
            wording.title, wording.description, wording.creator, wording.keywords
        ).items()
    }
    chosen = dict(Keyword.objects.filter(sense__gt="").order_by().values_list("key", "sense"))
    synsets = {place: meaning.synset for place, meaning in found.items()}
    for item, key in found:
        if key in chosen:
            synsets[item, key] = None if chosen[key] == NO_SENSE else wordnet().named(chosen[key])
    ids = concept_ids(filter(None, synsets.values()))
    terms = {
        (item, key): ItemTerm(
            item_id=item,
            key=key,
            text=meaning.text,
            weight=meaning.weight,
            concept_id=ids[synset.name] if (synset := synsets[item, key]) else None,
        )
        for (item, key), meaning in found.items()
    }
    return list((terms | {(term.item_id, term.key): term for term in _own_terms(wordings)}).values())


def _own_terms(wordings: Mapping[int, Wording]) -> list[ItemTerm]:
    from catalog.words.meanings import DESCRIPTION_WEIGHT, TITLE_WEIGHT

    names = defaultdict(list)
    for key, text, concept in ConceptName.objects.filter(concept__is_own=True).values_list(
        "key", "text", "concept"
    ):
        tokens = [folding.singular(word) for word in key.split()]
        names[tokens[0]].append((tokens, text, concept))
    terms = []
    for item, wording in wordings.items() if names else ():
        passages = [(wording.title, TITLE_WEIGHT), (wording.description, DESCRIPTION_WEIGHT)]
        # The weightiest passage comes last, and so has the last word.
        for passage, weight in sorted([*passages, *wording.keywords.items()], key=lambda pair: pair[1]):
            words = folding.tokens(passage)
            terms += [
                ItemTerm(item_id=item, key=" ".join(tokens), text=text, weight=weight, concept_id=concept)
                for start, word in enumerate(words)
                for tokens, text, concept in names.get(word, ())
                if words[start : start + len(tokens)] == tokens
            ]
    return terms
