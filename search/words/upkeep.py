"""Keeps the word index in step with the catalogue, inside the transaction that changes it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Max
from more_itertools import chunked

from catalog.models import Item, ItemKeyword, ItemTerm, Source, Still
from catalog.models.changes import BATCH, changed
from catalog.models.keywords import weighted_keywords_of
from catalog.models.thesaurus import SUBJECT_WEIGHT
from catalog.records import DUBLIN_CORE
from catalog.words import folding
from catalog.words.reading import VERSION, Wording, read_items
from features.models import Watermark
from search.words.models import COLUMN_WEIGHTS, PHRASE_BREAK, ItemText, concept_token

OTHER_FIELDS = [name for name in DUBLIN_CORE if name not in COLUMN_WEIGHTS]
FIELDS = [field.name for field in ItemText._meta.fields if not field.primary_key]


def index_pending_words() -> None:
    """Index the items that were last read by an older version, or never. Each is looked at once a version."""
    mark, _ = Watermark.objects.get_or_create(extractors=f"word reader:{VERSION}")
    newest = Still.objects.aggregate(newest=Max("pk", default=0))["newest"]
    items = Item.objects.filter(stills__pk__gt=mark.still_id) if mark.still_id else Item.objects.all()
    pending = items.exclude(reading__version=VERSION, text__isnull=False)
    for batch in chunked(sorted(set(pending.values_list("pk", flat=True))), BATCH):
        changed(batch)
    if newest > mark.still_id:
        Watermark.objects.filter(pk=mark.pk).update(still_id=newest)


def index_items(ids: list[int], **_: Any) -> None:
    items = {row["pk"]: row for row in Item.objects.filter(pk__in=ids).values("pk", "name", *DUBLIN_CORE)}
    keywords = weighted_keywords_of(ids)
    wordings = {
        item: Wording(row["title"], row["description"], row["creator"], keywords[item])
        for item, row in items.items()
    }
    read_items(ids, wordings)
    wanted = _texts(items, keywords)
    held = {row.pop("item"): row for row in ItemText.objects.filter(item__in=ids).values("item", *FIELDS)}
    if outdated := [item for item in held if held[item] != wanted.get(item)]:
        ItemText.objects.filter(item__in=outdated).delete()
    ItemText.objects.bulk_create(
        ItemText(item_id=item, **text) for item, text in wanted.items() if text != held.get(item)
    )


def _texts(items: dict[int, Any], keywords: dict[int, dict[str, float]]) -> dict[int, dict[str, str]]:
    """The fields of each item's `ItemText`."""
    names = defaultdict(list)
    for item, name in Source.objects.filter(original__items__in=items).values_list("original__items", "name"):
        names[item].append(name)
    spellings = {item: list(keywords[item].items()) for item in items}
    merged = ItemKeyword.objects.filter(item__in=items, keyword__variants__is_banned=False)
    for item, text, weight in merged.values_list("item", "keyword__variants__text", "weight"):
        spellings[item].append((text, weight))
    concepts = _concept_tokens(list(items))
    return {
        item: {
            "title": folding.key(row["title"]),
            "keywords": _phrases(text for text, weight in spellings[item] if weight >= SUBJECT_WEIGHT),
            "minor_keywords": _phrases(text for text, weight in spellings[item] if weight < SUBJECT_WEIGHT),
            "creator": folding.key(row["creator"]),
            "description": folding.key(row["description"]),
            "other": _phrases([*(row[name] for name in OTHER_FIELDS), *sorted({row["name"], *names[item]})]),
            "concepts": " ".join(sorted(concepts[item, True])),
            "minor_concepts": " ".join(sorted(concepts[item, False])),
            "folded_creator": folding.fold(row["creator"]),
            "folded_rights": folding.fold(row["rights"]),
        }
        for item, row in items.items()
    }


def _phrases(texts: Iterable[str]) -> str:
    return PHRASE_BREAK.join(filter(None, map(folding.key, texts)))


def _concept_tokens(ids: list[int]) -> dict[tuple[int, bool], list[str]]:
    """By item and by whether it is a subject, a token for each concept and for all that is broader.

    With those in the index, "animal" is one look-up however many kinds the library holds.
    """
    tokens: dict[tuple[int, bool], list[str]] = defaultdict(list)
    terms = ItemTerm.objects.filter(item__in=ids, concept__lineage__isnull=False)
    for item, weight, concept, broader in terms.values_list("item", "weight", "concept", "concept__lineage"):
        # A concept counts twice for itself, which ranks synonyms ahead of narrower words.
        tokens[item, weight >= SUBJECT_WEIGHT] += [concept_token(broader)] * (1 + (broader == concept))
    return tokens
