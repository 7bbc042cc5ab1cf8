"""Files that could not be added."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from catalog.admin.listing import RecordOfEventsAdmin
from catalog.curation import roles
from catalog.models import Failure


@admin.register(Failure)
class FailureAdmin(RecordOfEventsAdmin):
    list_display = ["location", "cause", "last_tried"]
    list_display_links = None
    ordering = ["-last_tried"]
    sortable_by = ["location", "last_tried"]
    search_fields = ["location", "cause"]
    actions = ["retry", "dismiss"]

    def has_dismiss_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("catalog.delete_failure")

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(roles.ADD)

    @admin.action(description=_("Try again"), permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Failure]) -> None:
        retry_failures(request, queryset)

    @admin.action(description=_("Take off this list"), permissions=["dismiss"])
    def dismiss(self, request: HttpRequest, queryset: QuerySet[Failure]) -> None:
        queryset.delete()


def retry_failures(request: HttpRequest, failures: QuerySet[Failure]) -> None:
    from django_q.tasks import async_task

    if ids := list(failures.filter(location__startswith="/").values_list("pk", flat=True)):
        async_task("catalog.ingest.batch.retry", ids)
        message = ngettext(
            "%d file is being read again. If it can be read, it will wait for review.",
            "%d files are being read again. Those that can be read will wait for review.",
            len(ids),
        )
        messages.success(request, message % len(ids))
    if failures.exclude(location__startswith="/").exists():
        advice = _("The library keeps no copy of an unreadable upload or download. Upload or crawl it again.")
        messages.warning(request, advice)
