"""An item's page."""

import json
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from catalog.curation.edits import field_label
from catalog.models import Item, State, Tombstone
from catalog.models.keywords import weighted_keywords_of
from catalog.records import DUBLIN_CORE, web_link
from catalog.views import origin_of
from search.engine import parse_query, search
from search.errors import BadQuery
from search.library import Scope, current_library
from search.portal.palettes import item_palette, palette_url
from search.portal.state import SearchState
from search.portal.tiles import item_tiles

SIMILAR = 12
# Lighter keywords only stood near the picture on a crawled page, and most say nothing about it.
SHOWN_WEIGHT = 0.2
# These have places of their own on the page.
SET_APART = {"title", "creator", "date", "description", "rights"}


@require_safe
def item_page(request: HttpRequest, item_id: int) -> HttpResponse:
    item = Item.objects.visible_to(request.user).filter(pk=item_id).first()
    if item is None:
        is_gone = Tombstone.objects.filter(item_id=item_id).exists()
        return render(request, "404.html", {"is_gone": is_gone}, status=410 if is_gone else 404)
    is_public = item.state == State.PUBLISHED
    weights = weighted_keywords_of([item.pk])[item.pk]
    keywords = [word for word, weight in weights.items() if weight >= SHOWN_WEIGHT]
    palette = item_palette(Scope.of(current_library()), item.pk)
    origin = origin_of(request)
    context = {
        "item": item,
        "is_public": is_public,
        "origin": origin,
        "record": [
            (field_label(name), text)
            for name in DUBLIN_CORE
            if name not in SET_APART and (text := getattr(item, name))
        ],
        "keywords": _linked(keywords),
        "lesser_keywords": _linked([word for word, weight in weights.items() if weight < SHOWN_WEIGHT]),
        "collections": item.collections.all(),
        "source_url": web_link(item.source_url),
        "page_url": web_link(item.page_url),
        "palette": palette,
        "palette_url": palette_url(palette),
        "similar": item_tiles(_similar(item)) if is_public and palette else "",
        "structured_data": _structured_data(item, keywords, origin),
    }
    return render(request, "portal/item.html", context)


def _linked(keywords: list[str]) -> list[tuple[str, str]]:
    return [(word, SearchState('"{}"'.format(word.replace('"', " "))).url()) for word in keywords]


def _similar(item: Item) -> list[Item]:
    try:
        answer = search(parse_query({"type": "similar", "item": item.pk}), SIMILAR + 1)
    except BadQuery:
        return []
    return [result.item for result in answer.results if result.item.pk != item.pk][:SIMILAR]


def _structured_data(item: Item, keywords: list[str], origin: str) -> SafeString:
    data: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "ImageObject" if item.shot_start is None else "Clip",
        "name": str(item),
        "description": item.description,
        "url": origin + item.get_absolute_url(),
        "contentUrl" if item.shot_start is None else "image": origin + item.preview_url,
        "thumbnailUrl": origin + item.thumbnail_url,
        "creator": item.creator and {"@type": "Person", "name": item.creator},
        "temporalCoverage": item.date,
        "keywords": keywords,
        "license" if item.rights_url else "copyrightNotice": item.rights,
        "provider": {"@type": "Organization", "name": settings.CBIRD_NAME},
    }
    text = json.dumps({name: value for name, value in data.items() if value})
    return mark_safe(text.replace("<", "\\u003c"))
