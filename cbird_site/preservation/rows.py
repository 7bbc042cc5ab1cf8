"""Whether the database is sound, and its rows agree with each other."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model, QuerySet
from more_itertools import chunked

from catalog import feed
from catalog.curation.batches import PAUSE_SECONDS
from catalog.models import Change, Item, Original, Still
from catalog.models.changes import BATCH, changed
from catalog.models.feed import FeedEntry
from cbird_site.preservation.findings import Finding, item_label
from cbird_site.preservation.strays import keep_copy
from search.words import index, sqlite
from search.words.models import ItemText
from search.words.upkeep import FIELDS, index_items

Row = TypeVar("Row", bound=Model)


def in_batches(rows: QuerySet[Row]) -> Iterator[Row]:
    """Unlike `iterator`, this leaves no cursor open, which would pin SQLite's log for hours."""
    last: Any = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield from batch
        last = batch[-1].pk


def check_database() -> Iterator[Finding]:
    if connection.vendor != "sqlite":  # a database server looks after its own pages and keys
        return
    with connection.cursor() as cursor:
        for (fault,) in cursor.execute("PRAGMA integrity_check(20)").fetchall():
            if fault != "ok" and sqlite.INDEX not in fault:
                yield Finding("the database", f"it is damaged ({fault}); restore a backup")
        for table, row, parent, _key in cursor.execute("PRAGMA foreign_key_check").fetchall():
            yield Finding(f"row {row} of {table}", f"the row of {parent} that it belongs to is missing")


def check_items() -> Iterator[Finding]:
    for original in Original.objects.filter(items=None):
        yield Finding(f"original {original}", "no item has it", partial(_release, original))
    for item in Item.objects.exclude(pk__in=Still.objects.filter(position=0).values("item")):
        yield Finding(item_label(item), "it has no still; delete it, and add its file again")
    for item in Item.objects.exclude(pk__in=Change.objects.values("item_id")):
        yield Finding(item_label(item), "the change log lacks it", partial(changed, [item.pk]))


def check_word_index() -> Iterator[Finding]:
    if not index.index_is_sound():
        yield Finding("the word index", "it differs from the texts that it was made of", _rebuild_words)


def check_records() -> Iterator[Finding]:
    """What is derived from each record: the text that word search reads, and the entries that harvesters do."""
    for number, items in enumerate(chunked(in_batches(Item.objects.only("name")), BATCH // 2)):
        time.sleep(PAUSE_SECONDS if number else 0)  # lets waiting writers in
        ids = [item.pk for item in items]
        # The transaction keeps writers out, and is rolled back, so that deriving the texts anew changes nothing.
        with transaction.atomic():
            entries = FeedEntry.objects.filter(item_id__in=ids, deleted=False)
            unfed = set(entries.values_list("item_id", "collection")) ^ set(feed.places_of(ids))
            held = _texts(ids)
            index_items(ids)
            unread = held ^ _texts(ids)
            transaction.set_rollback(True)
        for differing, what in ((unfed, "the feed of changes"), (unread, "the word index")):
            faulty = {row[0] for row in differing}
            for item in (item for item in items if item.pk in faulty):
                problem = f"{what} does not agree with its record"
                yield Finding(item_label(item), problem, partial(changed, [item.pk]))
    lingering = FeedEntry.objects.filter(deleted=False).exclude(item_id__in=Item.objects.values("pk"))
    for pk in set(lingering.values_list("item_id", flat=True)):
        yield Finding(f"item {pk}", "it is gone, but harvesters are not told", partial(changed, [pk]))


def _texts(ids: list[int]) -> set[tuple[Any, ...]]:
    return set(ItemText.objects.filter(item__in=ids).values_list("item", *FIELDS))


def _rebuild_words() -> None:
    index.create_index()
    index.rebuild_index()


def _release(original: Original) -> None:
    keep_copy(str(original.file))
    Original.objects.filter(pk=original.pk, items=None).delete()
