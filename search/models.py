from datetime import timedelta

from django.db import models
from django.utils import timezone

UPLOAD_LIFETIME = timedelta(days=1)


class UploadQuerySet(models.QuerySet["Upload"]):
    def live(self) -> "UploadQuerySet":
        return self.filter(added__gte=timezone.now() - UPLOAD_LIFETIME)

    def expired(self) -> "UploadQuerySet":
        return self.filter(added__lt=timezone.now() - UPLOAD_LIFETIME)


class Upload(models.Model):
    """A visitor's example. Only its renditions are kept, for a day, and only its token leads to them."""

    token = models.CharField(max_length=32, primary_key=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    added = models.DateTimeField(auto_now_add=True, db_index=True)

    objects = UploadQuerySet.as_manager()

    def __str__(self) -> str:
        return f"upload of {self.added}"
