"""The home page."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from catalog.models import Collection, Item, State
from search.engine import parse_query, search
from search.library import Scope, current_library
from search.portal.palettes import item_palette, library_palette, palette_url
from search.portal.progress import indexing
from search.portal.state import search_url
from search.portal.tiles import item_tiles
from search.portal.tools import TOOLS

FEATURED = 18
MOST_COLLECTIONS = 12


@dataclass(frozen=True)
class Card:
    title: str
    detail: str
    url: str
    item: Item


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    scope = Scope.of(current_library())
    # The choice changes daily, and not with each visit, so that Back returns to the same page.
    chosen = np.random.default_rng(date.today().toordinal()).choice(
        scope.items, min(FEATURED + 4, len(scope.items)), replace=False
    )
    found = Item.objects.published().in_bulk(chosen.tolist())
    items = [found[pk] for pk in chosen.tolist() if pk in found]
    context = {
        "tools": TOOLS,
        "total": len(scope.items),
        "shown_total": f"{len(scope.items):,}",
        "indexing": indexing(),
        "tiles": item_tiles(items[:FEATURED]),
        "palette": library_palette(scope),
        "ideas": _ideas(scope, items[-4:]),
        "collections": _collections(),
    }
    return render(request, "portal/home.html", context)


def _ideas(scope: Scope, items: list[Item]) -> list[Card]:
    """Searches that show what the library can do, each starting from one of its own pictures."""
    if len(items) < 4:
        return []
    first, second, third, fourth = items
    cards = [
        Card(_("Pictures that look like this"), str(first), search_url(type="similar", item=first.pk), first),
        Card(_("Laid out like this"), str(second), search_url(type="color_layout", item=second.pk), second),
        Card(_("With this texture"), str(third), search_url(type="texture", item=third.pk), third),
    ]
    if palette := item_palette(scope, fourth.pk):
        cards.insert(1, Card(_("In these colors"), str(fourth), palette_url(palette), fourth))
    return cards


def _collections() -> list[Card]:
    published = Q(items__state=State.PUBLISHED)
    counted = Collection.objects.annotate(count=Count("items", filter=published))
    largest = list(
        counted.filter(count__gt=0).order_by("-count")[:MOST_COLLECTIONS].values_list("name", flat=True)
    )
    cards = []
    for name in largest:
        answer = search(parse_query({"type": "filter", "collection": name}), limit=1)
        if answer.results:
            url = search_url(type="filter", collection=name)
            cards.append(Card(name, f"{answer.count:,}", url, answer.results[0].item))
    return cards
