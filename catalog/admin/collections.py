"""Collections in the admin."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from catalog.admin import showing
from catalog.admin.listing import LongListAdmin, count_of
from catalog.curation.writing import Membership
from catalog.models import Collection, Item

COVERS = 4


@admin.register(Collection)
class CollectionAdmin(LongListAdmin):
    list_display = ["name", "parent", "size", "covers"]
    list_select_related = ["parent"]
    ordering = ["name"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        members = Membership.objects.filter(collection=OuterRef("pk"))
        newest = members.order_by("-pk").values("item")
        covers = {f"cover{place}": Subquery(newest[place : place + 1]) for place in range(COVERS)}
        return super().get_queryset(request).annotate(count=count_of(members), **covers)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        ids = {
            each: [getattr(each, f"cover{place}") for place in range(COVERS)] for each in listed.result_list
        }
        items = Item.objects.only("modified").in_bulk([pk for some in ids.values() for pk in some if pk])
        for collection, some in ids.items():
            collection.cover_items = [items[pk] for pk in some if pk in items]
        return listed

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "parent":
            return showing.CollectionField(_("None"), label=_("Part of"))
        return super().formfield_for_dbfield(db_field, request, **options)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every membership."""
        names = [_("%s (its items, and the collections inside it, stay)") % each for each in objs]
        return names, {self.opts.verbose_name_plural: len(names)}, set(), []

    @admin.display(description=_("its own items"), ordering="count")
    def size(self, collection: Any) -> str:
        url = reverse("admin:catalog_item_changelist", query={"collection": collection.pk})
        return format_html('<a href="{}">{}</a>', url, f"{collection.count:,}")

    @admin.display(description=_("latest"))
    def covers(self, collection: Any) -> str:
        return format_html_join(" ", "{}", ((showing.thumbnail(item),) for item in collection.cover_items))
