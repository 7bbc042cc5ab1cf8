"""What harvesters are told has changed."""

from django.db import models

from catalog.models.collections import Collection


class FeedEntry(models.Model):
    """The latest public change of an item. An item that was never published has none.

    An item has one entry with no collection, and one for each collection that holds it at any depth, so that a
    page of any collection's feed is one index range. Entries outlive their item, marked `deleted`.
    """

    item_id = models.BigIntegerField(db_index=True)
    collection = models.ForeignKey(Collection, models.CASCADE, null=True, db_index=False, related_name="feed")
    changed = models.DateTimeField()
    deleted = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["collection", "changed", "id"], name="feed_in_order")]

    def __str__(self) -> str:
        return f"item {self.item_id} at {self.changed}"
