"""The files that the library was given."""

from pathlib import PureWindowsPath
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _


class Media(models.TextChoices):
    IMAGE = "image", _("Picture")
    VIDEO = "video", _("Video")


class Original(models.Model):
    """One content, never changed. A picture has one item, and a video one for each shot."""

    sha256 = models.CharField(_("content hash (SHA-256)"), max_length=64, unique=True)
    file = models.FileField(max_length=200)
    size = models.BigIntegerField(_("size in bytes"))
    media = models.CharField(max_length=8, choices=Media)
    mime_type = models.CharField(_("format"), max_length=60)

    def __str__(self) -> str:
        return self.sha256


def name_stem(path: str) -> str:
    """A file's name without its folders, ending and letter case, under which a spreadsheet's row finds it."""
    return PureWindowsPath(path).stem.casefold()


class Source(models.Model):
    """A name under which an original arrived. A file's size and time let a later ingest skip it unread."""

    original = models.ForeignKey(Original, models.CASCADE, related_name="sources")
    name = models.TextField()
    stem = models.TextField(default="", db_index=True, editable=False)
    location = models.TextField(db_index=True, help_text=_("The path or URL that it came from."))
    stamp = models.CharField(max_length=60, blank=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["original", "location"], name="one_source_a_location")]

    def __str__(self) -> str:
        return self.location

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.stem = name_stem(self.name)
        super().save(*args, **kwargs)


class Failure(models.Model):
    """A file that could not be added. The row goes when that location is read successfully."""

    location = models.TextField(unique=True)
    cause = models.TextField()
    last_tried = models.DateTimeField(auto_now=True, db_index=True)
    collection = models.ForeignKey(
        "Collection",
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("meant for"),
    )

    class Meta:
        verbose_name = _("unreadable file")
        ordering = ["-last_tried"]

    def __str__(self) -> str:
        return self.location
