"""What follows for a video from a change to one of its rows."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from catalog.models import Item, Media, Original
from catalog.models.videos import Video
from catalog.signals import items_changed
from catalog.video.sharing import share_record


@receiver(post_save, sender=Original)
def video_arrived(instance: Original, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw and instance.media == Media.VIDEO:
        Video.objects.create(original=instance)


@receiver(post_delete, sender=Video)
def delete_rendition(instance: Video, **_: Any) -> None:
    if name := str(instance.rendition):
        transaction.on_commit(lambda: default_storage.delete(name))


@receiver(items_changed)
def keep_shots_in_step(ids: list[int], **_: Any) -> None:
    shots = Item.objects.filter(pk__in=ids, shot_start__isnull=False).order_by("modified")
    last_edited = dict(shots.values_list("original", "pk"))
    for shot in Item.objects.filter(pk__in=last_edited.values()):
        share_record(shot)
