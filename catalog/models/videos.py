"""What the library knows of a video beyond its shots."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models.files import Original


class Stage(models.TextChoices):
    UNCUT = "uncut", _("Waiting to be cut")
    EDITED = "edited", _("Waiting for key frames")
    READY = "ready", _("Ready")
    SET_ASIDE = "set aside", _("Set aside")


class Video(models.Model):
    """`rendition` is empty where browsers are sent the original; `playable_type`, until one is ready."""

    original = models.OneToOneField(Original, models.CASCADE, primary_key=True, related_name="video")
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.UNCUT, db_index=True)
    rendition = models.FileField(max_length=200, blank=True)
    playable_type = models.CharField(max_length=20, blank=True)
    damage = models.TextField(blank=True, help_text=_("What could not be read of the file."))
    failure = models.TextField(blank=True, help_text=_("Why the last try at cutting it failed."))
    tries = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        # The admin's list, which names each of its rows, has the file name at hand.
        return getattr(self, "name", "") or str(
            self.original.items.order_by("shot_start").first() or self.original
        )

    @property
    def playable_name(self) -> str:
        """The name in storage of the file that browsers play, and that key frames are taken from."""
        return str(self.rendition or self.original.file)

    @property
    def problem(self) -> str:
        return self.failure or self.damage
