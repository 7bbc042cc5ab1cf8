"""The tools with which a visitor builds a chip.

Each is a dialog: templates/portal/tools/NAME.html holds its controls, and static/portal/tools/NAME.js drives them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from catalog.feed import shown_collections
from catalog.models import Collection


@dataclass(frozen=True)
class Tool:
    """`edits` tells whether a clause is this tool's to edit; the first tool in the list that says so gets it."""

    name: str
    label: str | Promise
    edits: Callable[[Mapping[str, Any]], bool]
    context: Callable[[], dict[str, Any]] = dict


# What the picture tool can look for: the clause, its name, and a hint.
LIKENESSES = (
    ("similar", _("Looks alike"), _("The same kind of picture")),
    ("object", _("This very thing"), _("Finds it inside other pictures, and outlines it")),
    ("color_histogram", _("Same colors"), _("Wherever they are")),
    ("color_layout", _("Same layout"), _("The same colors in the same places")),
    ("texture", _("Same texture"), _("Weave, grain, brushwork")),
    ("illumination", _("Same under any light"), _("By lamp, sun or shade")),
    ("copies", _("Copies"), _("Resized, cropped, mirrored or captioned")),
)


def _collections() -> dict[str, Any]:
    shown = set(shown_collections().values_list("pk", flat=True))
    return {"collections": [each for each, _depth in Collection.objects.tree() if each.pk in shown]}


def _by_example(clause: Mapping[str, Any]) -> bool:
    return ("item" in clause or "upload" in clause) and any(clause["type"] == each[0] for each in LIKENESSES)


TOOLS = (
    Tool("picture", _("Picture"), _by_example, lambda: {"likenesses": LIKENESSES}),
    Tool("colors", _("Colors"), lambda clause: clause["type"] == "color_amounts"),
    Tool("layout", _("Layout"), lambda clause: clause["type"] == "color_layout" and "cells" in clause),
    Tool("texture", _("Texture"), lambda clause: clause["type"] == "texture" and "cells" in clause),
    Tool("sketch", _("Sketch"), lambda clause: bool(clause.get("sketch")) and "upload" in clause),
    Tool(
        "regions",
        _("Regions"),
        lambda clause: clause["type"] == "regions" and {"box", "image"}.isdisjoint(clause),
    ),
    Tool("filter", _("Filter"), lambda clause: clause["type"] == "filter", _collections),
)


def tool_for(clause: Mapping[str, Any]) -> Tool | None:
    return next((tool for tool in TOOLS if tool.edits(clause)), None)


def dialog(request: HttpRequest, name: str) -> HttpResponse:
    """A tool's dialog, which a page fetches when it is first opened."""
    tool = next((tool for tool in TOOLS if tool.name == name), None)
    if tool is None:
        raise Http404
    return render(request, f"portal/tools/{name}.html", {"tool": tool, **tool.context()})
