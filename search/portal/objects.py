"""Pages that show the search by object model at work: an item's locales, and why an object was found in it."""

import json
import math
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from catalog.models import Item
from features.extractors.objects import EXTRACTOR
from features.vision.objects.explanation import explain
from features.vision.objects.scene import Scene
from search.admission import admitted
from search.clauses.example import Example
from search.clauses.objects import ObjectClause
from search.engine import parse_query
from search.errors import BadQuery
from search.library import Scope, current_library
from search.portal.object_drawings import locale_drawings, step_drawings
from search.portal.results import fault_page

SHOWN_LOCALES = 24


@require_safe
def locales(request: HttpRequest, item_id: int) -> HttpResponse:
    _scope, _still, scene, context = _subject(request, item_id)
    context |= {"count": len(scene.locales.mass), "locales": locale_drawings(scene.locales, SHOWN_LOCALES)}
    return render(request, "portal/objects/locales.html", context)


@require_safe
def why(request: HttpRequest, item_id: int) -> HttpResponse:
    scope, still, scene, context = _subject(request, item_id)
    try:
        clause = parse_query(json.loads(request.GET.get("clause", "")))
        if not isinstance(clause, ObjectClause):
            raise Http404
        with admitted():
            sought, sighting = clause.sighting_in(scope, still)
    except (ValueError, RecursionError):
        raise Http404 from None
    except BadQuery as error:
        return fault_page(request, "portal/objects/why.html", context, error)
    if sighting:
        item, picture = context["item"], sought.picture
        side = max(picture.width, picture.height) * picture.zoom
        context["match"] = sighting.match(sought.outline, side, (item.width, item.height))
        context["outline"] = " ".join(
            f"{x * scene.size[0]:.1f},{y * scene.size[1]:.1f}" for x, y in context["match"].polygon
        )
        if not sought.model.is_blank:
            steps = explain(sought.model, scene, sighting)
            _, _, a, b = steps.hypothesis
            context |= step_drawings(sought, steps)
            context["guess"] = {
                "scale": math.hypot(a, b) * max(item.width, item.height) / max(scene.size) / side,
                "rotation": -math.degrees(math.atan2(b, a)),
            }
    return render(request, "portal/objects/why.html", context)


def _subject(request: HttpRequest, item_id: int) -> tuple[Scope, int, Scene, dict[str, Any]]:
    """The item's still and its scene, and what both pages say of them."""
    item = get_object_or_404(Item.objects.visible_to(request.user), pk=item_id)
    scope = Scope.of(current_library(), unpublished=request.user.has_perm("catalog.view_item"))
    try:
        frame = int(request.GET.get("frame", "0")[:6])
        example = Example.of_item(scope, item_id, frame=frame)
    except (ValueError, BadQuery):
        raise Http404 from None
    scene = Scene.unpacked(example.whole_arrays(EXTRACTOR))
    context = {"item": item, "picture": item.still_url("large", frame), "size": scene.size}
    return scope, example.still or 0, scene, context
