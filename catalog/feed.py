"""The feed of public changes, which OAI-PMH and the API's changes both read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save
from django.dispatch import receiver
from django.utils import timezone
from more_itertools import chunked

from catalog.models import Collection, Item
from catalog.models.changes import BATCH
from catalog.models.feed import FeedEntry
from catalog.signals import items_changed

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Cursor:
    """A place in the feed. An item that changes moves to the end, so a reader never skips one."""

    changed: datetime = EPOCH
    entry: int = 0

    def __str__(self) -> str:
        return f"{(self.changed - EPOCH) // _MICROSECOND}-{self.entry}"

    @classmethod
    def parse(cls, text: str) -> "Cursor | None":
        found = re.fullmatch("([0-9]{1,17})-([0-9]{1,18})", text)
        return cls(EPOCH + int(found[1]) * _MICROSECOND, int(found[2])) if found else None

    @classmethod
    def since(cls, moment: datetime) -> "Cursor":
        """Entries are sure to be visible only from the second that they are stamped with; see `_restamp`."""
        return cls(max(moment, EPOCH).replace(microsecond=0))


@dataclass(frozen=True)
class Page:
    entries: list[FeedEntry]
    end: Cursor
    has_more: bool


def read(after: Cursor, limit: int, collection: int | None = None, before: datetime | None = None) -> Page:
    later = FeedEntry.objects.filter(
        Q(changed__gt=after.changed) | Q(pk__gt=after.entry),
        changed__gte=after.changed,
        collection=collection,
    )
    rows = list(
        (later.filter(changed__lt=before) if before else later).order_by("changed", "pk")[: limit + 1]
    )
    entries = rows[:limit]
    return Page(entries, Cursor(entries[-1].changed, entries[-1].pk) if entries else after, len(rows) > limit)


def shown_collections() -> QuerySet[Collection]:
    """Those with a published item, in them or in a part of them."""
    return Collection.objects.filter(
        Exists(FeedEntry.objects.filter(collection=OuterRef("pk"), deleted=False))
    )


@receiver(items_changed)
def record(ids: Sequence[int], **_: Any) -> None:
    """Move these items to the end of the feed. Call it inside a transaction."""
    places, now = places_of(ids), timezone.now()
    if gone := set(ids) - {item for item, _collection in places}:
        FeedEntry.objects.filter(item_id__in=gone, deleted=False).update(deleted=True, changed=now)
    if places:
        FeedEntry.objects.filter(item_id__in=set(ids) - gone).delete()
        FeedEntry.objects.bulk_create(
            FeedEntry(item_id=item, collection_id=collection, changed=now) for item, collection in places
        )
    transaction.on_commit(partial(_restamp, ids, now), robust=True)


def _restamp(ids: Sequence[int], stamp: datetime) -> None:
    """A harvester that came while the transaction ran saw none of this, and will next ask only for what is later."""
    if timezone.now().replace(microsecond=0) > stamp:
        with transaction.atomic():
            FeedEntry.objects.filter(item_id__in=ids, changed=stamp).update(changed=timezone.now())


def places_of(ids: Iterable[int]) -> list[tuple[int, int | None]]:
    """The entries that those of these items which are published should have, as (item, collection)."""
    published = Item.objects.published().filter(pk__in=ids).order_by("pk")
    rows = list(published.values_list("pk", "collections", "collections__parent"))
    parents = {collection: parent for _item, collection, parent in rows}
    while unknown := set(parents.values()) - {None, *parents}:
        parents.update(Collection.objects.filter(pk__in=unknown).values_list("pk", "parent"))
    places: dict[tuple[int, int | None], None] = {}
    for item, collection, _parent in rows:
        places[item, None] = None
        while (item, collection) not in places:
            places[item, collection] = None
            collection = parents[collection]
    return list(places)


@receiver(pre_save, sender=Collection)
def note_move(instance: Any, **_: Any) -> None:
    has_moved = Collection.objects.filter(pk=instance.pk).exclude(parent=instance.parent_id).exists()
    instance.displaced = _items_under(instance) if has_moved else []


@receiver(pre_delete, sender=Collection)
def note_deletion(instance: Any, **_: Any) -> None:
    instance.displaced = _items_under(instance)


@receiver([post_save, post_delete], sender=Collection)
def record_displaced(instance: Any, **_: Any) -> None:
    """The items under a collection that moves or goes are then in other sets."""
    with transaction.atomic():
        for ids in chunked(instance.displaced, BATCH):
            record(ids)


def _items_under(collection: Collection) -> list[int]:
    return list(
        FeedEntry.objects.filter(collection=collection, deleted=False).values_list("item_id", flat=True)
    )
