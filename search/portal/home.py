"""The home page."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from catalog.models import Collection, Item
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
        "ideas": _ideas(scope, items[::-1]),
        "collections": cache.get_or_set(f"collections:{scope.library.version}", _collections, timeout=60),
    }
    return render(request, "portal/home.html", context)


def _ideas(scope: Scope, items: list[Item]) -> list[Card]:
    """Searches that show what the library can do, each starting from one of its own pictures."""
    if len(items) < 4:
        return []
    first, second, third, *others = items
    cards = [
        Card(_("Pictures that look like this"), str(first), search_url(type="similar", item=first.pk), first),
        Card(_("Laid out like this"), str(second), search_url(type="color_layout", item=second.pk), second),
        Card(_("With this texture"), str(third), search_url(type="texture", item=third.pk), third),
    ]
    palettes = {item: item_palette(scope, item.pk) for item in others}
    vivid = max(others, key=lambda item: sum(swatch.chroma * swatch.share for swatch in palettes[item]))
    if palettes[vivid]:
        cards.insert(1, Card(_("In these colors"), str(vivid), palette_url(palettes[vivid]), vivid))
    return cards


def _collections() -> list[Card]:
    """The largest of the collections that are part of no other."""
    cards = []
    for collection in Collection.objects.filter(parent=None):
        items = Item.objects.published().in_collection(collection)
        if cover := items.first():
            count = items.count()
            size = ngettext("%s picture", "%s pictures", count) % f"{count:,}"
            url = search_url(type="filter", collection=collection.name)
            cards.append((count, Card(collection.name, size, url, cover)))
    return [card for _count, card in sorted(cards, key=lambda pair: -pair[0])[:MOST_COLLECTIONS]]
