"""What the library holds."""

import re
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.dates import sortable_period
from catalog.models.changes import editing
from catalog.models.collections import Collection
from catalog.models.files import Original
from catalog.rights import label as rights_label

# Cut short, since PostgreSQL cannot index long texts; spelled out, since SQLite matches no index to parameters.
TITLE_ORDER = models.Func("title", template="LOWER(SUBSTR(%(expressions)s, 1, 100))")


class State(models.TextChoices):
    REVIEW = "review", _("Waiting for review")
    PUBLISHED = "published", _("Published")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class ItemQuerySet(models.QuerySet["Item"]):
    def published(self) -> "ItemQuerySet":
        return self.filter(state=State.PUBLISHED)

    def visible_to(self, user: Any) -> "ItemQuerySet":
        return self.all() if user.has_perm("catalog.view_item") else self.published()

    def in_collection(self, collection: Collection) -> "ItemQuerySet":
        """Those in this collection or in one below it, each once."""
        return self.filter(pk__in=collection.memberships().values("item"))

    def update(self, **fields: Any) -> int:
        with editing() as changed:
            changed.update(self.values_list("pk", flat=True))
            return super().update(**fields)

    def delete(self) -> tuple[int, dict[str, int]]:
        with editing():
            return super().delete()


class Item(models.Model):
    """A picture, or one shot of a video, with its Dublin Core record."""

    original = models.ForeignKey(Original, models.CASCADE, related_name="items", editable=False)
    name = models.TextField(_("file name"), editable=False)
    width = models.PositiveIntegerField(editable=False)
    height = models.PositiveIntegerField(editable=False)
    shot_start = models.FloatField(null=True, editable=False)
    shot_duration = models.FloatField(null=True, editable=False)

    state = models.CharField(max_length=12, choices=State, default=State.REVIEW, db_index=True)
    collections = models.ManyToManyField(Collection, related_name="items", blank=True)
    keywords = models.ManyToManyField("Keyword", through="ItemKeyword", related_name="items")

    title = models.TextField(blank=True)
    creator = models.TextField(blank=True)
    date = models.TextField(
        blank=True, help_text=_("As you would write it: 1889-06-18, c. 1710, 1880s, 1500/25.")
    )
    description = models.TextField(blank=True)
    contributor = models.TextField(blank=True)
    publisher = models.TextField(blank=True)
    type = models.TextField(blank=True)
    format = models.TextField(_("format or medium"), blank=True)
    identifier = models.TextField(blank=True, db_index=True)
    source = models.TextField(blank=True)
    language = models.TextField(blank=True)
    relation = models.TextField(blank=True)
    coverage = models.TextField(blank=True)
    rights = models.TextField(blank=True)

    source_url = models.URLField(_("file URL"), max_length=4000, blank=True)
    page_url = models.URLField(_("page URL"), max_length=4000, blank=True)

    # The period that `date` names, as year × 10,000 + month × 100 + day.
    earliest = models.BigIntegerField(null=True, editable=False, db_index=True)
    latest = models.BigIntegerField(null=True, editable=False, db_index=True)
    added = models.DateTimeField(auto_now_add=True)
    # It moves on with every announced change, also of keywords, collections and stills.
    modified = models.DateTimeField(auto_now=True, db_index=True)

    objects = ItemQuerySet.as_manager()

    class Meta:
        permissions = [("publish_item", _("Can publish and withdraw items"))]
        indexes = [
            models.Index(TITLE_ORDER, name="items_by_title"),
            models.Index(fields=["earliest", "latest"], name="items_by_period"),
        ]

    def __str__(self) -> str:
        return self.title or self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.earliest, self.latest = sortable_period(self.date)
        with editing():
            super().save(*args, **kwargs)

    # This and `still_url` are spelled out: a page asks for hundreds, and `reverse` would be its largest cost.
    def get_absolute_url(self) -> str:
        return f"/items/{self.pk}/"

    @property
    def version(self) -> int:
        """A number that grows with every change."""
        return round(self.modified.timestamp() * 1e6)

    @property
    def rights_label(self) -> str:
        return rights_label(self.rights)

    @property
    def rights_url(self) -> str:
        return self.rights if re.fullmatch(r"https?://\S+", self.rights) else ""

    def still_url(self, size: str, position: int = 0) -> str:
        """The address changes with the item, so that a browser may keep what it fetched from it."""
        return f"/items/{self.pk}/stills/{position}/{size}.jpg?v={self.version:x}"

    @property
    def thumbnail_url(self) -> str:
        return self.still_url("thumbnail")

    @property
    def preview_url(self) -> str:
        return self.still_url("preview")


class Still(models.Model):
    """Pixels that stand for an item: a picture's own, or a shot's key frames with the middle one first.

    Features are computed from a still's preview, and never change while the still exists.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="stills")
    position = models.PositiveSmallIntegerField(default=0)
    key = models.CharField(max_length=100, db_index=True, help_text="Names its renditions in storage.")
    time = models.FloatField(null=True, help_text="Seconds into the video.")

    class Meta:
        ordering = ["item_id", "position"]
        constraints = [models.UniqueConstraint(fields=["item", "position"], name="one_still_a_position")]

    def __str__(self) -> str:
        return self.key
