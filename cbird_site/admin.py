"""The librarian's desk, put together."""

from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django_q import admin as queue_admin  # noqa: F401  (it registers the pages that are taken off below)

from catalog.admin.items import ItemAdmin
from catalog.curation import roles
from catalog.models import Item
from cbird_site.desk import dashboard, duplicates, results, suggestions
from search.engine import parse_query, search
from search.errors import BadQuery
from search.selection import among

admin.site.site_header = admin.site.site_title = settings.CBIRD_NAME
admin.site.index_title = _("Desk")
admin.site.enable_nav_sidebar = False
# The dashboard shows what a librarian needs of the queue. Its own pages would let them run any function.
admin.site.unregister(filter(admin.site.is_registered, apps.get_app_config("django_q").get_models()))


@admin.register(Item)
class SearchedItemAdmin(ItemAdmin):
    search_fields = ["title"]  # only so that Django shows the box

    def get_urls(self) -> list[URLPattern]:
        return [
            self.own_page("results/", results.choose, "results", roles.VIEW),
            self.own_page("duplicates/", duplicates.compare, "duplicates", roles.VIEW),
            self.own_page("suggestions/", suggestions.review, "suggestions", roles.VIEW),
            self.own_page("retry/", dashboard.retry, "retry", roles.ADD),
            *super().get_urls(),
        ]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        if not search_term.strip():
            return queryset, False
        try:
            clause = parse_query({"type": "keywords", "text": search_term, "expand": False})
            return among(queryset, search(clause, limit=0, unpublished=True).found), False
        except BadQuery as error:
            messages.error(request, error.cause)
            return queryset.none(), False
