"""The concept browser, and completion for the search box."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from catalog.models import Concept, Item
from catalog.records import clean_text
from search.portal.tiles import item_tiles
from search.words import browsing
from search.words.completion import completions

SHOWN_ITEMS = 24
LONGEST_TEXT = 500


@require_safe
def concept_page(request: HttpRequest, name: str | None = None) -> HttpResponse:
    if name is None:
        return render(request, "portal/concepts.html", {"level": browsing.level(None)})
    concept = get_object_or_404(Concept.objects.public(), name=clean_text(name))
    best = browsing.best_items(concept, SHOWN_ITEMS)
    items = Item.objects.published().in_bulk(best)
    context = {
        "concept": concept,
        "broader": concept.path()[:-1],
        "count": browsing.item_count(concept),
        "level": browsing.level(concept),
        "tiles": item_tiles(items[item] for item in best if item in items),
    }
    return render(request, "portal/concepts.html", context)


@require_safe
def complete(request: HttpRequest) -> JsonResponse:
    typed = request.GET.get("q", "")
    return JsonResponse({"completions": completions(typed) if len(typed) <= LONGEST_TEXT else []})
