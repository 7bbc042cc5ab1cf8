"""The keywords that the model suggests, for a librarian to accept or dismiss."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from catalog.admin.listing import bounded_count, desk_page, posted_ids, whole_number
from catalog.models import Item, Keyword, Still
from features.extractors.learned import EXTRACTOR
from features.learned import client, suggesting
from features.learned.models import Suggestion
from features.models import Feature

PAGE = 60
LISTED_KEYWORDS = 300


def review(request: HttpRequest) -> HttpResponse:
    """The surest first, for all keywords or one. What is decided leaves the page, so it needs no paging."""
    if request.method == "POST":
        return _decide(request)
    waiting = Suggestion.objects.open()
    counts = waiting.values("keyword", "keyword__text").annotate(count=Count("pk"))
    keyword = Keyword.objects.filter(pk=whole_number(request.GET.get("keyword", ""))).first()
    chosen = waiting.filter(keyword=keyword) if keyword else waiting
    return desk_page(
        request,
        "suggestions",
        _("Suggested keywords"),
        keyword=keyword,
        keywords=sorted(
            counts.order_by("-count")[:LISTED_KEYWORDS], key=lambda row: row["keyword__text"].lower()
        ),
        count=bounded_count(chosen),
        suggestions=chosen.select_related("item", "keyword").order_by("-score")[:PAGE],
    )


def status() -> dict[str, Any]:
    """For the dashboard."""
    if not settings.CBIRD_SEMANTIC:
        return {"trouble": client.trouble()}
    return {
        "is_on": True,
        "trouble": client.trouble(),
        "done": Feature.objects.filter(extractor=EXTRACTOR.name, version=EXTRACTOR.version).count(),
        "total": Still.objects.count(),
        "suggestions": bounded_count(Suggestion.objects.open(), 1000),
    }


def _decide(request: HttpRequest) -> HttpResponse:
    waiting = Suggestion.objects.open()
    if accepted := suggesting.accept(waiting.filter(pk__in=_named(request, "accept")), request.user):
        said = ngettext("%d keyword was added.", "%d keywords were added.", accepted)
        messages.success(request, said % accepted)
    if dismissed := suggesting.dismiss(waiting.filter(pk__in=_named(request, "dismiss")), request.user):
        said = ngettext("%d suggestion was dismissed.", "%d suggestions were dismissed.", dismissed)
        messages.success(request, said % dismissed)
    if not (accepted or dismissed):
        messages.error(request, _("Tick at least one suggestion."))
    if item := Item.objects.filter(pk=whole_number(request.POST.get("item", ""))).first():
        return redirect("admin:catalog_item_change", item.pk)
    return redirect(request.get_full_path())


def _named(request: HttpRequest, verdict: str) -> list[int]:
    return posted_ids(request) if verdict in request.POST else []
