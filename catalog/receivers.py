"""What follows from saving or deleting a row: the change is announced, and unused files go."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from catalog.images.names import delete_renditions
from catalog.models import Collection, Item, ItemKeyword, Original, Source, Still
from catalog.models.changes import changed
from catalog.models.curation import Batch
from catalog.signals import items_changed


@receiver(items_changed)
def note_time(ids: list[int], **_: Any) -> None:
    # The base manager's update is Django's own, which announces nothing.
    Item._base_manager.filter(pk__in=ids).update(modified=timezone.now())


@receiver([post_save, post_delete], sender=Item)
def item_changed(instance: Item, **_: Any) -> None:
    changed([instance.pk])


@receiver([post_save, post_delete], sender=Still)
@receiver([post_save, post_delete], sender=ItemKeyword)
def part_changed(instance: Still | ItemKeyword, **_: Any) -> None:
    changed([instance.item_id])


@receiver(post_save, sender=Source)
def source_added(instance: Source, created: bool, **_: Any) -> None:
    if created:
        changed(Item.objects.filter(original=instance.original_id).values_list("pk", flat=True))


@receiver(m2m_changed, sender=Item.collections.through)
def membership_changed(instance: Item | Collection, action: str, pk_set: set[int] | None, **_: Any) -> None:
    if isinstance(instance, Item):
        if action.startswith("post"):
            changed([instance.pk])
    elif action == "pre_clear":
        collection_emptied(instance)
    elif action.startswith("post") and pk_set:
        changed(pk_set)


@receiver(pre_delete, sender=Collection)
def collection_emptied(instance: Collection, **_: Any) -> None:
    changed(instance.items.values_list("pk", flat=True))


@receiver(post_delete, sender=Item)
def drop_unused_original(instance: Item, **_: Any) -> None:
    transaction.on_commit(Original.objects.filter(pk=instance.original_id, items=None).delete)


@receiver(post_delete, sender=Original)
def delete_original_file(instance: Original, **_: Any) -> None:
    transaction.on_commit(lambda: default_storage.delete(str(instance.file)))


@receiver(post_delete, sender=Still)
def delete_still_files(instance: Still, **_: Any) -> None:
    def delete_unless_shared() -> None:
        if not Still.objects.filter(key=instance.key).exists():
            delete_renditions(instance.key)

    transaction.on_commit(delete_unless_shared)


@receiver(post_delete, sender=Batch)
def delete_sheet(instance: Batch, **_: Any) -> None:
    transaction.on_commit(lambda: instance.sheet.delete(save=False))
