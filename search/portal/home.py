"""The home page."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.core.cache import cache
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from catalog.models import Collection, FeedEntry, Item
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
    pictures, videos = pictures_and_videos(scope)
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
    # The feed lists each published item under every collection that holds it, however deep.
    entries = FeedEntry.objects.filter(collection__in=Collection.objects.filter(parent=None), deleted=False)
    largest = entries.values("collection").annotate(size=Count("pk")).order_by("-size", "collection")
    ids = list(largest.values_list("collection", flat=True)[:MOST_COLLECTIONS])
    cards = []
    for collection in sorted(Collection.objects.filter(pk__in=ids), key=lambda each: ids.index(each.pk)):
        items = Item.objects.published().filter(
            pk__in=entries.filter(collection=collection).values("item_id")
        )
        if cover := items.first():
            counts = items.aggregate(
                pictures=Count("pk", filter=Q(shot_start=None)),
                videos=Count("original", filter=Q(shot_start__isnull=False), distinct=True),
            )
            url = search_url(type="filter", collection=collection.name)
            cards.append(Card(collection.name, _holdings(**counts), url, cover))
    return cards


def _holdings(pictures: int, videos: int) -> str:
    """A video counts once, as it does among results."""
    said = {
        "pictures": ngettext("%s picture", "%s pictures", pictures) % f"{pictures:,}" if pictures else "",
        "videos": ngettext("%s video", "%s videos", videos) % f"{videos:,}" if videos else "",
    }
    return _("%(pictures)s and %(videos)s") % said if pictures and videos else "".join(said.values())
