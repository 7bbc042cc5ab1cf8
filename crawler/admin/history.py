"""What crawls have done: their runs, each run's URLs, and the pages on which each picture was seen."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from catalog.admin.listing import RecordOfEventsAdmin
from crawler.models import CrawlRun, Event, Sighting, first_item
from crawler.reasons import Outcome


class PanelMedia:
    css = {"all": ["crawler/panel.css"]}
    js = ["crawler/panel.js"]


class RecordAdmin(RecordOfEventsAdmin):
    Media = PanelMedia


class ItemRecordAdmin(RecordAdmin):
    """A list of rows that each name an original."""

    list_display_links = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).annotate(item_id=first_item())

    @admin.display(description=_("item"))
    def item(self, row: Any) -> str:
        if row.item_id is None:
            return ""
        return format_html(
            '<a href="{}"><img class="crawl-thumbnail" src="{}" alt="{}" loading="lazy"></a>',
            reverse("admin:catalog_item_change", args=[row.item_id]),
            f"/items/{row.item_id}/stills/0/thumbnail.jpg",
            _("Item %s") % row.item_id,
        )


def outward_link(url: str) -> str:
    """The crawler stores http and https URLs alone."""
    return format_html('<a class="crawl-url" href="{0}" rel="noreferrer">{0}</a>', url)


@admin.register(CrawlRun)
class CrawlRunAdmin(RecordAdmin):
    list_display = ("started", "source", "state", "result")
    list_filter = ("state", "source")
    list_select_related = ("source",)
    fields = ("source", "started", "ended")

    @admin.display(description=_("result"))
    def result(self, run: CrawlRun) -> str:
        return run.error or run.summary()


class OutcomeFilter(admin.SimpleListFilter):
    title, parameter_name = _("outcome"), "outcome"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(each.value, each.label) for each in Outcome if each.is_listed]

    def queryset(self, request: HttpRequest, events: QuerySet[Event]) -> QuerySet[Event]:
        return events.filter(reason__startswith=self.value() or "")


@admin.register(Event)
class EventAdmin(ItemRecordAdmin):
    list_display = ("address", "reason", "detail", "item", "run")
    list_filter = (OutcomeFilter,)
    list_select_related = ("run__source",)
    search_fields = ("url",)

    @admin.display(description=_("URL"))
    def address(self, event: Event) -> str:
        return outward_link(event.url)


@admin.register(Sighting)
class SightingAdmin(ItemRecordAdmin):
    list_display = ("item", "page", "address", "first_seen", "last_seen", "gone")
    list_filter = (("gone", admin.EmptyFieldListFilter),)
    search_fields = ("page_url", "file_url")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sighting]:
        return super().get_queryset(request).filter(original__isnull=False)

    @admin.display(description=_("page URL"))
    def page(self, sighting: Sighting) -> str:
        return outward_link(sighting.page_url)

    @admin.display(description=_("file URL"))
    def address(self, sighting: Sighting) -> str:
        return outward_link(sighting.file_url)
