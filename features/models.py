from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models import Still
from features.learned.models import KeywordVector, Suggestion

__all__ = ["MAX_TRIES", "Attempt", "Feature", "KeywordVector", "Suggestion"]

MAX_TRIES = 3


class Feature(models.Model):
    """What one extractor found in one still. Rows are replaced, never edited, so a new id means new data."""

    still = models.ForeignKey(Still, models.CASCADE, related_name="features", db_index=False)
    extractor = models.CharField(max_length=60)
    version = models.PositiveIntegerField()
    arrays = models.BinaryField(help_text="In the safetensors format.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["still", "extractor", "version"], name="one_feature")]
        indexes = [models.Index(fields=["extractor", "version", "id"], name="features_in_order")]

    def __str__(self) -> str:
        return f"{self.extractor} {self.version} of still {self.still_id}"


class Attempt(models.Model):
    """A still that some process is describing, or has failed to. After MAX_TRIES it is set aside."""

    still = models.OneToOneField(Still, models.CASCADE, primary_key=True, related_name="attempt")
    claimed_until = models.DateTimeField()
    tries = models.PositiveSmallIntegerField(default=0)
    cause = models.TextField(blank=True)
    extractors = models.TextField(help_text="The extractors and versions tried. Others earn a new try.")

    class Meta:
        verbose_name = _("picture set aside")
        verbose_name_plural = _("pictures set aside")

    def __str__(self) -> str:
        return str(self.still.item)
