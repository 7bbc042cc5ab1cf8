"""Admin lists that cost the same however many rows there are."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import Func, IntegerField, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst

from catalog.curation import roles

COUNTED = 10_000


class AtLeast(int):
    def __str__(self) -> str:
        return f"{self:,}+"


def bounded_count(rows: QuerySet, limit: int = COUNTED) -> int:
    count = rows.order_by().values("pk")[: limit + 1].count()
    return count if count <= limit else AtLeast(limit)


def count_of(rows: QuerySet) -> Subquery:
    """For annotating each row of a page with the number of those that refer to it."""
    return Subquery(rows.order_by().values(count=Func(template="COUNT(*)", output_field=IntegerField())))


class _IndexOrderList(ChangeList):
    def get_ordering(self, request: HttpRequest, queryset: QuerySet) -> list[Any]:
        """Break ties in the direction of the sort, which is the order that its index has them in."""
        *columns, last = dict.fromkeys(super().get_ordering(request, queryset))
        if columns and last == "-pk":
            before: Any = columns[-1]
            descending = before.startswith("-") if isinstance(before, str) else before.descending
            last = "-pk" if descending else "pk"
        return [*columns, last]


class LongListAdmin(admin.ModelAdmin):
    """Counting stops at COUNTED rows, or a few pages past the one shown."""

    ordering = ["-pk"]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def get_changelist(self, request: HttpRequest, **options: Any) -> type[ChangeList]:
        return _IndexOrderList

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> Any:
        paginator = Paginator(queryset, per_page)
        reach = (whole_number(request.GET.get(PAGE_VAR, "")) + 3) * per_page
        paginator.count = bounded_count(queryset, max(COUNTED, reach))
        return paginator

    def own_page(
        self, route: str, view: Callable[..., HttpResponseBase], name: str, needs: str
    ) -> URLPattern:
        """A page beside the list, for those with this permission."""

        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            roles.require(request.user, needs)
            return view(request, **arguments)

        return path(route, self.admin_site.admin_view(guarded), name=name)


class RecordOfEventsAdmin(LongListAdmin):
    """Rows that the library writes itself."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_change_permission


def desk_page(request: HttpRequest, template: str, title: Any, **context: Any) -> TemplateResponse:
    context = {**admin.site.each_context(request), "title": title, **context}
    return TemplateResponse(request, f"admin/desk/{template}.html", context)


def whole_number(text: str) -> int:
    """The number that a request's parameter holds, or else 0."""
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def posted_ids(request: HttpRequest, name: str = "ids") -> list[int]:
    return [pk for text in request.POST.getlist(name) if (pk := whole_number(text))]
