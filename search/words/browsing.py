"""What a visitor sees of the concept hierarchy. Only published items count."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.core.cache import cache
from django.db.models import Exists, OuterRef, QuerySet

from catalog.models import Concept, Item, ItemTerm
from search.library import Scope, current_library
from search.portal.videos import one_per_video
from search.words import index
from search.words.models import concept_token
from search.words.query import Words

PICTURED_BRANCHES = 36
NAMED_KINDS = 4
CONCEPTS_OF_AN_ITEM = 12


@dataclass(frozen=True)
class Branch:
    """A concept, how many items lie under it, one of those to stand for it, and its largest kinds."""

    concept: Concept
    count: int
    cover: Item
    kinds: list[Concept]


@dataclass(frozen=True)
class Level:
    """The largest of the concepts listed under one as `branches`, and the `rest` with their counts."""

    branches: list[Branch]
    rest: list[tuple[Concept, int]]


def level(parent: Concept | None) -> Level:
    """What is listed under a concept, or at the top. It is kept until an item changes."""
    key = f"concepts:{current_library().version}:{parent.pk if parent else 0}"
    if (found := cache.get(key)) is None:
        children = _counted(Concept.objects.filter(parent=parent, is_browsable=True))
        found = Level(_branches(children[:PICTURED_BRANCHES]), children[PICTURED_BRANCHES:])
        cache.set(key, found, timeout=3600)
    return found


def _branches(children: list[tuple[Concept, int]]) -> list[Branch]:
    kinds = defaultdict(list)
    for kind, _ in _counted(Concept.objects.filter(parent__in=[concept for concept, _ in children])):
        kinds[kind.parent_id].append(kind)
    covers: dict[Concept, int] = {}
    for concept, _ in reversed(children):  # the small ones have the least choice
        best = best_items(concept, 8)
        covers[concept] = next((item for item in best if item not in covers.values()), best[0] if best else 0)
    items = Item.objects.published().in_bulk(covers.values())
    return [
        Branch(concept, count, items[covers[concept]], kinds[concept.pk][:NAMED_KINDS])
        for concept, count in children
        if covers[concept] in items
    ]


def item_count(concept: Concept) -> int:
    """A video counts once, as it does among results."""
    scope, items = Scope.of(current_library()), index.matching(_token(concept))
    return len(one_per_video(scope.library, items[scope.allows(items)]))


def best_items(concept: Concept, count: int) -> list[int]:
    """The items most plainly about a concept: those with it in their title or keywords come first."""
    scope = Scope.of(current_library())
    items, relevance = index.ranked(_token(concept), scope.allows)
    return one_per_video(scope.library, items[np.argsort(-relevance, kind="stable")])[:count].tolist()


def _token(concept: Concept) -> Words:
    """The word index lists each item under all its broader concepts, so it needs no join."""
    return Words("", (concept_token(concept.pk),))


def concepts_of(item: Item) -> list[Concept]:
    """An item's listed concepts, weightiest first, without those that another of them implies."""
    terms = (
        item.terms.filter(concept__is_browsable=True)
        .select_related("concept__parent")
        .order_by("-weight", "pk")
    )
    concepts = list(dict.fromkeys(term.concept for term in terms if term.concept))
    lineage = Concept.lineage.through.objects.filter(from_concept__in=concepts)
    implied = {
        broader for one, broader in lineage.values_list("from_concept", "to_concept") if one != broader
    }
    return [concept for concept in concepts if concept.pk not in implied][:CONCEPTS_OF_AN_ITEM]


def _counted(concepts: QuerySet[Concept]) -> list[tuple[Concept, int]]:
    # A level that only sorts others, such as "chordate", is nobody's parent and no item's own word.
    named = ItemTerm.objects.published().filter(concept=OuterRef("pk"))
    concepts = concepts.filter(Exists(named) | Exists(Concept.objects.filter(parent=OuterRef("pk"))))
    counted = ((concept, item_count(concept)) for concept in concepts)
    return sorted((pair for pair in counted if pair[1]), key=lambda pair: -pair[1])
