"""The home page."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
from django.core.cache import cache
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from catalog.models import Collection, Item
from search.engine import parse_query
from search.library import Scope, current_library
from search.portal.palettes import item_palette, library_palette, palette_url
from search.portal.progress import indexing
from search.portal.state import search_url
from search.portal.tiles import item_tiles
from search.portal.tools import TOOLS
from search.portal.videos import pictures_and_videos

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
    pictures, videos = scope.remembered("holdings", partial(pictures_and_videos, scope.library, scope.items))
    works = np.concatenate([pictures, videos])
    # The choice changes daily, and not with each visit, so that Back returns to the same page.
    chance = np.random.default_rng(date.today().toordinal())
    chosen = chance.choice(works, min(FEATURED + 4, len(works)), replace=False)
    found = Item.objects.published().in_bulk(chosen.tolist())
    items = [found[pk] for pk in chosen.tolist() if pk in found]
    context = {
        "tools": TOOLS,
        "holdings": _holdings(len(pictures), len(videos)),
        "indexing": indexing(),
        "tiles": item_tiles(items[:FEATURED]),
        "palette": scope.remembered("palette", partial(library_palette, scope)),
        "ideas": _ideas(scope, items[::-1]),
        "collections": cache.get_or_set(
            f"collections:{scope.library.version}", partial(_collections, scope), 60
        ),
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


def _collections(scope: Scope) -> list[Card]:
    """The largest of the collections that are part of no other."""
    largest: list[tuple[Collection, np.ndarray]] = []
    for collection, most in _memberships():
        if len(largest) == MOST_COLLECTIONS and most <= len(largest[-1][1]):
            break
        if len(items := parse_query({"type": "filter", "collection": collection.name}).run(scope).items):
            largest = sorted([*largest, (collection, items)], key=lambda pair: -len(pair[1]))[
                :MOST_COLLECTIONS
            ]
    covers = Item.objects.published().in_bulk([int(items[0]) for _collection, items in largest])
    return [
        Card(
            collection.name,
            _holdings(*map(len, pictures_and_videos(scope.library, items))),
            search_url(type="filter", collection=collection.name),
            covers[items[0]],
        )
        for collection, items in largest
        if items[0] in covers
    ]


def _memberships() -> list[tuple[Collection, int]]:
    """Each of those collections, and the most items that it can have: an index alone tells that. Most first."""
    members = Item.collections.through.objects.values_list("collection").annotate(Count("collection"))
    own, totals = dict(members), Counter[Collection]()
    for collection, depth in Collection.objects.tree():
        if not depth:
            top = collection
        totals[top] += own.get(collection.pk, 0)
    return (+totals).most_common()


def _holdings(pictures: int, videos: int) -> str:
    """A video counts once, as it does among results."""
    said = {
        "pictures": ngettext("%s picture", "%s pictures", pictures) % f"{pictures:,}" if pictures else "",
        "videos": ngettext("%s video", "%s videos", videos) % f"{videos:,}" if videos else "",
    }
    return _("%(pictures)s and %(videos)s") % said if pictures and videos else "".join(said.values())
