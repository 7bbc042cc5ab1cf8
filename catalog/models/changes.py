"""The log through which every process learns what has changed."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import models, transaction
from more_itertools import chunked

from catalog.signals import items_changed

BATCH = 500


class Change(models.Model):
    """The latest change of an item, which may be its deletion. Ids only grow, so the highest is a version."""

    item_id = models.BigIntegerField(unique=True)

    def __str__(self) -> str:
        return f"change {self.pk} of item {self.item_id}"

    @classmethod
    def log(cls, item_ids: Iterable[int]) -> None:
        """Tell other processes to look at these items again, although their records are the same."""
        ids = list(item_ids)
        with transaction.atomic(savepoint=False):
            cls.objects.filter(item_id__in=ids).delete()
            Change.objects.bulk_create(Change(item_id=item_id) for item_id in ids)


class _Edited(threading.local):
    ids: set[int] | None = None


_edited = _Edited()


@contextmanager
def editing() -> Iterator[set[int]]:
    """A transaction that announces each changed item once, at its end, however often it was touched."""
    if _edited.ids is not None:
        yield _edited.ids
        return
    with transaction.atomic():
        ids: set[int] = set()
        _edited.ids = ids
        try:
            yield ids
        finally:
            _edited.ids = None
        for batch in chunked(sorted(ids), BATCH):
            Change.log(batch)
            items_changed.send(Change, ids=batch)


def changed(item_ids: Iterable[int]) -> None:
    """Announce that items have changed. Saves and deletions do so themselves; bulk writes call this."""
    with editing() as ids:
        ids.update(item_ids)
