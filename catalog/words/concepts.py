"""Adds concepts to the thesaurus: WordNet's as items come to need them, and the librarians' own."""

from collections.abc import Iterable, Sequence
from uuid import uuid4

from catalog.models import Concept, ConceptName, ItemTerm
from catalog.models.changes import editing
from catalog.models.keywords import NO_SENSE
from catalog.models.thesaurus import read_again
from catalog.words import folding, hierarchy, senses
from catalog.words.stopwords import STOP_WORDS
from catalog.words.terms import terms
from catalog.words.wordnet import Synset, wordnet

Lineage = Concept.lineage.through


def concept_ids(synsets: Iterable[Synset]) -> dict[str, int]:
    """The id of each synset's concept, by name. Those that are new are added, with all above them."""
    needed = {one.name: one for synset in synsets for one in (synset, *hierarchy.ancestors(synset))}
    ids = dict(Concept.objects.filter(name__in=needed).order_by().values_list("name", "pk"))
    # Broadest first, so that a concept's parent has its id by the time that it is needed.
    missing = sorted((needed[name] for name in needed if name not in ids), key=_depth)
    names, lineage = [], []
    for synset in missing:
        parent = hierarchy.parent(synset)
        concept = Concept.objects.create(
            name=synset.name,
            label=hierarchy.label(synset),
            definition=synset.definition,
            is_own=False,
            is_browsable=hierarchy.is_browsable(synset),
            parent_id=ids[parent.name] if parent else None,
        )
        ids[synset.name] = concept.pk
        names += ConceptName.of(concept, senses.search_names(synset))
        for broader in (synset, *hierarchy.ancestors(synset)):
            lineage.append(Lineage(from_concept=concept, to_concept_id=ids[broader.name]))
    ConceptName.objects.bulk_create(names)
    Lineage.objects.bulk_create(lineage)
    return ids


def _depth(synset: Synset) -> int:
    return len(hierarchy.ancestors(synset))


def concept_for(text: str) -> Concept | None:
    """The concept that a librarian means by a word or a name, from the thesaurus or else from WordNet."""
    held = Concept.objects.called(text)
    if concept := held.filter(name=text).first() or held.filter(is_own=True).first():
        return concept
    found = list(terms(text))
    synset = senses.choose(found[0], []) if len(found) == 1 else None
    return Concept.objects.get(pk=concept_ids([synset])[synset.name]) if synset else held.first()


def correct(term: ItemTerm, sense: str) -> None:
    """Fix what a word means in one item: a synset's name, NO_SENSE, or "" to have it chosen again."""
    with editing():
        term.is_corrected = bool(sense)
        is_synset = sense not in ("", NO_SENSE)
        term.concept_id = concept_ids([wordnet().named(sense)])[sense] if is_synset else None
        term.save()
        read_again(ItemTerm.objects.filter(pk=term.pk))


def save_own_term(concept: Concept, synonyms: Sequence[str], broader: Concept | None) -> None:
    """Add or change a term of the library's own, and apply it to the items that use its words."""
    with editing():
        concept.name = concept.name or f"own.{uuid4().hex[:12]}"
        concept.parent = broader if broader and broader.is_browsable else None
        concept.save()
        concept.names.all().delete()
        names = ConceptName.objects.bulk_create(ConceptName.of(concept, [concept.label, *synonyms]))
        _hang(concept, broader)
        read_again(ItemTerm.objects.under([concept]))
        for name in names:
            telling = [word for word in name.key.split() if word not in STOP_WORDS and word.isalpha()]
            word = folding.singular(max(telling, key=len, default=""))
            read_again(ItemTerm.objects.filter(key__contains=word))


def delete_own_term(concept: Concept) -> None:
    """Its narrower terms move up, and its items fall back on WordNet."""
    with editing():
        read_again(ItemTerm.objects.under([concept]))
        concept.terms.update(is_corrected=False)
        concept.children.update(parent=concept.parent)
        concept.delete()


def broader_than(concept: Concept) -> Concept | None:
    """The concept that an own term hangs from: the one above it that has the longest lineage."""
    return max(concept.lineage.exclude(pk=concept.pk), key=lambda one: one.lineage.count(), default=None)


def _hang(concept: Concept, broader: Concept | None) -> None:
    concept.lineage.set([concept, *(broader.lineage.all() if broader else ())])
    for child in concept.children.all():
        _hang(child, concept)
