"""A repeat crawl passes over what has not changed on the site. These carry out what has changed in the library."""

from typing import Any

from django.db.models import Q
from django.db.models.signals import pre_delete, pre_save
from django.dispatch import receiver
from more_itertools import chunked

from catalog.models import Item
from catalog.models.curation import Tombstone
from crawler.models import CrawlSource, Resource, Sighting

_SCOPE_FIELDS = ("start_urls", "reach", "exclusions")


@receiver(pre_save, sender=CrawlSource)
def apply_new_settings(instance: CrawlSource, **_: Any) -> None:
    former = CrawlSource.objects.filter(pk=instance.pk).first()
    if former is None:
        return
    if any(getattr(former, name) != getattr(instance, name) for name in _SCOPE_FIELDS):
        former.resources.exclude(outline={}).update(etag="", last_modified="")
    if instance.collection and instance.collection != former.collection:
        found = Item.objects.filter(original__in=former.resources.values("original"))
        for ids in chunked(list(found.values_list("pk", flat=True)), 500):
            instance.collection.items.add(*ids)


@receiver(pre_delete, sender=CrawlSource)
def delete_fruitless_sightings(instance: CrawlSource, **_: Any) -> None:
    Sighting.objects.filter(file__source=instance, original=None).delete()


@receiver(pre_delete, sender=Tombstone)
def let_back_in(instance: Tombstone, **_: Any) -> None:
    barred = Q(sha256=instance.sha256) | Q(location__in=instance.addresses.values("url"))
    Resource.objects.filter(barred, original=None).update(sha256="", location="")
