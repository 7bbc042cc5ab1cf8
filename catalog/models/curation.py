"""What librarians have done, and what they have set going."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from catalog.models.items import Item


class Deed(models.Model):
    """Something that a user did, or else the operator in a shell. `who` outlasts the user's account."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    who = models.CharField(max_length=150, blank=True)
    time = models.DateTimeField(_("when"), default=timezone.now)

    class Meta:
        abstract = True


class Batch(Deed):
    """Work on many items, done in steps, so that it shows its progress and goes on after a restart."""

    class Kind(models.TextChoices):
        EDIT = "edit", _("Batch edit")
        IMPORT = "import", _("Spreadsheet import")
        UNDO = "undo", _("Undoing")
        TAKEDOWN = "takedown", _("Takedown")
        DUPLICATES = "duplicates", _("Search for near-duplicates")

    class Stage(models.TextChoices):
        DRAFT = "draft", _("Not started")
        CHECKING = "checking", _("Checking")
        CHECKED = "checked", _("Waiting for approval")
        APPLYING = "applying", _("Running")
        STOPPING = "stopping", _("Stopping")
        DONE = "done", _("Done")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")

    STOPPABLE = (Stage.CHECKING, Stage.APPLYING)
    RUNNING = (*STOPPABLE, Stage.STOPPING)

    kind = models.CharField(max_length=12, choices=Kind)
    title = models.TextField(_("what"))
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.DRAFT, db_index=True)
    arguments = models.JSONField(default=dict)
    sheet = models.FileField(blank=True)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(_("items changed"), default=0)
    skipped = models.PositiveIntegerField(default=0)
    cause = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = _("batches and imports")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("admin:catalog_batch_change", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.stage in self.RUNNING

    @property
    def is_open(self) -> bool:
        """Whether it waits for a librarian."""
        return not self.is_running and self.stage != self.Stage.DONE

    @property
    def can_be_undone(self) -> bool:
        return not self.is_running and self.revisions.exists()


class Step(models.Model):
    """What a batch has still to do to one item, or what is wrong with one row of its spreadsheet."""

    class Verdict(models.TextChoices):
        CHANGE = "change"
        SAME = "same"
        UNMATCHED = "unmatched"
        ERROR = "error"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="steps", db_index=False)
    verdict = models.CharField(max_length=12, choices=Verdict, default=Verdict.CHANGE)
    item_id = models.BigIntegerField(null=True)
    row = models.PositiveIntegerField(null=True)
    label = models.TextField(blank=True)
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)
    message = models.TextField(blank=True)
    claim = models.CharField(
        max_length=40, blank=True, help_text="Tells a row's repeats from its contradictions."
    )

    class Meta:
        indexes = [
            models.Index(fields=["batch", "verdict"], name="steps_by_verdict"),
            models.Index(fields=["batch", "item_id"], name="steps_by_item"),
        ]

    def __str__(self) -> str:
        return self.label


class Revision(Deed):
    """One change to one item. `before` and `after` are those of a `Difference`."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="revisions")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="revisions")
    before = models.JSONField()
    after = models.JSONField()

    class Meta:
        verbose_name = _("change")
        verbose_name_plural = _("history")

    def __str__(self) -> str:
        return f"{self.time:%Y-%m-%d %H:%M} {self.who}"


class TombstoneQuerySet(models.QuerySet["Tombstone"]):
    def barring(self, sha256: str = "", url: str = "") -> "TombstoneQuerySet":
        """Those that keep out these bytes, or whatever lies at this address on the web."""
        barred = BarredAddress.objects.filter(url=url).values("tombstone")
        return self.filter(models.Q(sha256=sha256) | models.Q(pk__in=barred))


class Tombstone(Deed):
    """All that is left of an item that was taken down. While it stands, the file cannot come back."""

    item_id = models.BigIntegerField(_("item"), unique=True)
    sha256 = models.CharField(_("content hash (SHA-256)"), max_length=64, db_index=True)
    name = models.TextField(_("file name"))
    reason = models.TextField()

    objects = TombstoneQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class BarredAddress(models.Model):
    """A URL from which a file came that was taken down. A server may send it again in other bytes."""

    tombstone = models.ForeignKey(Tombstone, models.CASCADE, related_name="addresses")
    url = models.TextField(db_index=True)

    def __str__(self) -> str:
        return self.url


class Duplicate(models.Model):
    """Two items that look like copies of each other, the older first. A librarian's verdict settles the pair."""

    older = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    newer = models.ForeignKey(Item, models.CASCADE, related_name="+")
    settled = models.BooleanField(default=False, db_index=True)

    class Meta:
        verbose_name = _("near-duplicate")
        constraints = [models.UniqueConstraint(fields=["older", "newer"], name="one_row_a_pair")]

    def __str__(self) -> str:
        return f"items {self.older_id} and {self.newer_id}"
