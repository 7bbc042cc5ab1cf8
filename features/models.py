from django.db import models, transaction
from django.db.models import F, Min
from django.db.models.functions import Least
from django.utils.translation import gettext_lazy as _

from catalog.models import Still
from features.learned.models import KeywordVector, Suggestion

__all__ = ["MAX_TRIES", "Attempt", "Feature", "KeywordVector", "Suggestion", "Watermark"]

MAX_TRIES = 3


class Watermark(models.Model):
    """No still up to `still_id` is pending for these extractors, so only newer ones need a look.

    Deleting features, or the attempt that sets a still aside, lowers it in the same transaction.
    """

    extractors = models.TextField(unique=True)
    still_id = models.BigIntegerField(default=0)
    deletions = models.BigIntegerField(default=0, help_text="It is raised only if none came meanwhile.")

    def __str__(self) -> str:
        return f"{self.extractors} up to still {self.still_id}"

    @classmethod
    def lower(cls, extractors: str, still_id: int) -> None:
        marks = cls.objects.filter(extractors__contains=extractors)
        marks.update(still_id=Least("still_id", still_id - 1), deletions=F("deletions") + 1)


class FeatureQuerySet(models.QuerySet["Feature"]):
    def delete(self) -> tuple[int, dict[str, int]]:
        with transaction.atomic(savepoint=False):
            for name, version, first in self.values_list("extractor", "version").annotate(Min("still")):
                Watermark.lower(f"{name}:{version}", first)
            return super().delete()


class AttemptQuerySet(models.QuerySet["Attempt"]):
    def set_aside(self) -> "AttemptQuerySet":
        return self.filter(tries__gte=MAX_TRIES)

    def delete(self) -> tuple[int, dict[str, int]]:
        with transaction.atomic(savepoint=False):
            for extractors, first in self.set_aside().values_list("extractors").annotate(Min("still")):
                Watermark.lower(extractors, first)
            return super().delete()


class Feature(models.Model):
    """What one extractor found in one still. Rows are replaced, never edited, so a new id means new data."""

    still = models.ForeignKey(Still, models.CASCADE, related_name="features", db_index=False)
    extractor = models.CharField(max_length=60)
    version = models.PositiveIntegerField()
    arrays = models.BinaryField(help_text="In the safetensors format.")

    objects = FeatureQuerySet.as_manager()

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

    objects = AttemptQuerySet.as_manager()

    class Meta:
        verbose_name = _("picture set aside")
        verbose_name_plural = _("pictures set aside")

    def __str__(self) -> str:
        return str(self.still.item)
