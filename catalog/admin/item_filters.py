"""The filters beside the list of items."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from catalog.admin.listing import AtLeast, bounded_count, whole_number
from catalog.admin.showing import collection_choices
from catalog.dates import parse_period
from catalog.models import Collection
from catalog.models.items import ItemQuerySet

LARGE_COLLECTION = 3000


def page_of_collection(items: ItemQuerySet, collection: Collection) -> ItemQuerySet:
    """A large collection fills a page sooner by looking at each item in turn than by listing its members."""
    members = collection.memberships()
    if isinstance(bounded_count(members, LARGE_COLLECTION), AtLeast):
        return items.filter(Exists(members.filter(item=OuterRef("pk"))))
    return items.filter(pk__in=members.values("item"))


class CollectionFilter(admin.SimpleListFilter):
    title = _("collection")
    parameter_name = "collection"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        return list(collection_choices())

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet:
        if not (text := self.value()):
            return queryset
        collection = Collection.objects.filter(pk=whole_number(text)).first()
        return page_of_collection(queryset, collection) if collection else queryset.none()


class DateFilter(admin.SimpleListFilter):
    """Items whose period overlaps the one typed."""

    title = _("date")
    parameter_name = "period"
    template = "admin/desk/date_filter.html"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return []

    def has_output(self) -> bool:
        return True

    def choices(self, changelist: Any) -> Iterator[Any]:
        yield {name: text for name, text in changelist.params.items() if name != self.parameter_name}

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (text := self.value()):
            return queryset
        if period := parse_period(text):
            return queryset.filter(earliest__lte=period.latest, latest__gte=period.earliest)
        messages.error(request, _("“%s” names no year. Try 1889, 1880s or 1500-1600.") % text)
        return queryset.none()


class MediaFilter(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "media"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [("image", _("Pictures")), ("video", _("Shots of videos"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if self.value() == "video":
            return queryset.filter(original__video__isnull=False)
        return queryset.filter(shot_start=None) if self.value() else queryset
