"""Who changed what, and what was taken down."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from catalog.admin import showing
from catalog.admin.listing import RecordOfEventsAdmin
from catalog.curation import operations, roles
from catalog.errors import Conflict
from catalog.models.curation import Revision, Tombstone


@admin.register(Revision)
class RevisionAdmin(RecordOfEventsAdmin):
    list_display = ["picture", "change", "by"]
    list_display_links = None
    list_filter = ["user"]
    list_select_related = ["item", "batch"]
    actions = None

    def get_urls(self) -> list[URLPattern]:
        return [self.own_page("<int:pk>/revert/", _revert, "revert", roles.EDIT), *super().get_urls()]

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, "revert"] if request.user.has_perm(roles.EDIT) else self.list_display

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("batch__arguments")

    @admin.display(description=_("item"))
    def picture(self, revision: Revision) -> str:
        return showing.item_link(revision.item)

    @admin.display(description=_("change"))
    def change(self, revision: Revision) -> str:
        return showing.difference_list(revision.before, revision.after)

    @admin.display(description=_("who and when"))
    def by(self, revision: Revision) -> str:
        batch, link = revision.batch, ""
        if batch:
            link = format_html(
                '<br><a href="{}">{}</a>', batch.get_absolute_url(), showing.short(batch.title, 50)
            )
        return format_html("{}<br>{}{}", showing.doer(revision), showing.moment(revision.time), link)

    @admin.display(description=_("revert"))
    def revert(self, revision: Revision) -> str:
        url = reverse("admin:revert", args=[revision.pk])
        return format_html('<button class="button" formaction="{}">{}</button>', url, _("Revert"))


@require_POST
def _revert(request: HttpRequest, pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=pk)
    try:
        operations.revert(revision, request.user)
        messages.success(request, _("The change was reverted."))
    except Conflict as conflict:
        messages.error(request, _("%s Revert that later change first.") % conflict)
    return redirect(reverse("admin:catalog_revision_changelist", query={"item": revision.item_id}))


@admin.register(Tombstone)
class TombstoneAdmin(RecordOfEventsAdmin):
    list_display = ["name", "item_id", "reason", "who", "time"]
    fields = ["name", "item_id", "reason", "who", "time", "sha256"]
    sortable_by = ["item_id"]
    search_fields = ["name", "reason"]
    actions = ["lift"]

    def has_lift_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("catalog.delete_tombstone")

    @admin.action(description=_("Let the selected files be added again"), permissions=["lift"])
    def lift(self, request: HttpRequest, queryset: QuerySet[Tombstone]) -> None:
        self.log_deletions(request, queryset)
        operations.lift(queryset)
        self.message_user(request, _("The files can now be uploaded, ingested or crawled again."))
