"""The record that the library was checked."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Audit(models.Model):
    """One run of `cbird verify`, or of its schedule."""

    time = models.DateTimeField(_("when"), auto_now_add=True)
    originals = models.PositiveIntegerField(_("originals checked"))
    repaired = models.PositiveIntegerField()
    remaining = models.PositiveIntegerField(_("differences left"))
    report = models.TextField(blank=True)

    class Meta:
        verbose_name = _("integrity check")
        ordering = ["-pk"]
        default_permissions = ("add", "view")

    def __str__(self) -> str:
        return f"{self.time:%Y-%m-%d %H:%M}"
