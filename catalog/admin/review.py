"""The review queue: what waits, oldest first, as a grid."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.item_filters import page_of_collection
from catalog.admin.listing import bounded_count, desk_page, posted_ids, whole_number
from catalog.admin.showing import CollectionField, Tile
from catalog.curation.operations import set_state
from catalog.models import Item, State

PAGE = 60


class NarrowingForm(forms.Form):
    collection = CollectionField(_("All"), label=_("Collection"))


def queue(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _decide(request)
    waiting = Item.objects.filter(state=State.REVIEW)
    form = NarrowingForm(request.GET)
    if form.is_valid() and (collection := form.cleaned_data["collection"]):
        waiting = page_of_collection(waiting, collection)
    # A video has one state, so its first shot stands for it.
    waiting = waiting.exclude(shot_start__gt=0, original__items__shot_start=0)
    items = list(waiting.filter(pk__gt=whole_number(request.GET.get("after", ""))).order_by("pk")[: PAGE + 1])
    return desk_page(
        request,
        "review",
        _("Review"),
        form=form,
        count=bounded_count(waiting),
        tiles=[Tile(item) for item in items[:PAGE]],
        after=items[PAGE - 1].pk if len(items) > PAGE else None,
    )


def _decide(request: HttpRequest) -> HttpResponse:
    if (state := request.POST.get("state", "")) not in State.values:
        return HttpResponse(gettext("There is no such state."), status=400)
    count = len(set_state(posted_ids(request), state, request.user))
    if "in_place" in request.POST:
        return HttpResponse(status=204)
    messages.success(request, ngettext("%d item was changed.", "%d items were changed.", count) % count)
    return redirect(request.get_full_path())
