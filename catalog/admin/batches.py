"""A batch's page, which follows it from a draft to its result."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin import importing, showing
from catalog.admin.batch_forms import BatchEditForm, TakedownForm
from catalog.admin.listing import RecordOfEventsAdmin, desk_page, whole_number
from catalog.curation import batches, roles
from catalog.models import Item
from catalog.models.curation import Batch

GLIMPSE = 16
Stage = Batch.Stage


@admin.register(Batch)
class BatchAdmin(RecordOfEventsAdmin):
    list_display = ["title", "kind", "stage", "changed", "by", "when"]
    list_filter = ["kind", "stage"]
    sortable_by = ()
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("arguments")

    @admin.display(description=_("who"))
    def by(self, batch: Batch) -> str:
        return showing.doer(batch)

    @admin.display(description=_("when"))
    def when(self, batch: Batch) -> str:
        return showing.moment(batch.time)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        roles.require(request.user, roles.VIEW)
        batch = get_object_or_404(Batch, pk=whole_number(object_id))
        if "undo" in request.POST and batch.can_be_undone:
            roles.require(request.user, roles.EDIT)
            return redirect(batches.start_undo(batch, request.user))
        if "stop" in request.POST:
            if not _may_stop(request, batch):
                raise PermissionDenied(gettext("This batch is someone else’s."))
            if batch.stage == Stage.DONE:
                messages.warning(request, _("It had finished before it could be stopped."))
            batches.stop(batch)
            return redirect(batch)
        if batch.is_open and _may_steer(request, batch):
            return _steer(request, batch)
        if request.method == "POST":
            if batch.is_open:
                raise PermissionDenied(gettext("This batch is someone else’s."))
            return redirect(batch)  # a second click on the button that started it
        return _status(request, batch)


def _may_steer(request: HttpRequest, batch: Batch) -> bool:
    """A batch runs in its owner's name. One that the shell left unfinished is anyone's to take up."""
    return request.user.has_perm(roles.EDIT) and (batch.user == request.user or not batch.who)


def _may_stop(request: HttpRequest, batch: Batch) -> bool:
    return _may_steer(request, batch) or request.user.has_perm(roles.TAKE_DOWN)


def _steer(request: HttpRequest, batch: Batch) -> HttpResponse:
    if request.method == "POST" and not batch.who:
        batch.user, batch.who = roles.signature(request.user).values()
        if batch.stage == Stage.CHECKED:  # it was checked against no role
            batch.stage = Stage.DRAFT
            batch.save()
            return redirect(batch)
    if "discard" in request.POST and not batch.revisions.exists():
        batch.delete()
        return redirect("admin:catalog_item_changelist")
    if batch.kind == Batch.Kind.IMPORT:
        return (importing.preview if batch.stage == Stage.CHECKED else importing.mapping)(request, batch)
    if batch.stage == Stage.DRAFT:
        return (_takedown if batch.kind == Batch.Kind.TAKEDOWN else _edit)(request, batch)
    if "retry" in request.POST:
        batches.go_on(batch)
        return redirect(batch)
    return _status(request, batch, may_retry=True)


def _status(request: HttpRequest, batch: Batch, may_retry: bool = False) -> HttpResponse:
    changed = Item.objects.filter(pk__in=list(batch.revisions.values_list("item", flat=True)[:GLIMPSE]))
    may_stop = batch.stage in Batch.STOPPABLE and _may_stop(request, batch)
    context = {"batch": batch, "items": changed, "may_retry": may_retry, "may_stop": may_stop}
    return desk_page(request, "batch", batch.title, **context)


def _edit(request: HttpRequest, batch: Batch) -> HttpResponse:
    form = BatchEditForm(request.POST or None)
    if form.is_valid():
        batches.start_edit(batch, form.edit, form.summary())
        return redirect(batch)
    return desk_page(request, "edit", _("Move, tag or edit"), batch=batch, form=form, items=_glimpse(batch))


def _takedown(request: HttpRequest, batch: Batch) -> HttpResponse:
    form = TakedownForm(request.POST or None)
    if form.is_valid():
        batches.start_takedown(batch, form.cleaned_data["reason"])
        return redirect(batch)
    shots = Item.objects.filter(pk__in=batch.steps.values("item_id"), shot_start__isnull=False)
    context = {"batch": batch, "form": form, "items": _glimpse(batch), "has_shots": shots.exists()}
    return desk_page(request, "takedown", _("Take down"), unlisted=max(batch.total - GLIMPSE, 0), **context)


def _glimpse(batch: Batch) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=batches.item_ids(batch.steps.order_by("pk")[:GLIMPSE]))
