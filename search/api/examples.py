"""The examples in the API's schema. A test sends each request, and checks each answer against its schema."""

from typing import Any

from drf_spectacular.utils import OpenApiExample

_DOG = {"type": "keywords", "text": "dog"}
_LIKE = {"type": "similar", "item": 1}
# The fields that show each clause best. A clause that is not here is shown with an item as its example.
_CLAUSE_FIELDS: dict[str, dict[str, Any]] = {
    "all": {"clauses": [_DOG, _LIKE]},
    "any": {"clauses": [_DOG, {**_LIKE, "weight": 0.5}]},
    "not": {"clause": _DOG},
    "filter": {"media": "image", "date_from": "1880", "date_to": "1899"},
    "keywords": {"text": '(boat OR ship) AND "north sea" NOT wreck'},
    "color_amounts": {"colors": [{"color": "#3366cc", "share": 0.4}, {"color": "#ffffff", "share": 0.2}]},
    "color_layout": {"grid": 2, "cells": [{"row": 0, "column": 0, "color": "#3366cc"}]},
    "texture": {"grid": 1, "cells": [{"row": 0, "column": 0, "density": 0.3, "orientation": 90}]},
    "object": {"item": 1, "box": [0.25, 0.25, 0.5, 0.5]},
    "regions": {"item": 1, "points": [[0.5, 0.5]], "weights": {"color": 1, "texture": 1, "shape": 0}},
    "words": {"text": "boats at dusk"},
    "text": {"text": "a dog asleep on a sofa"},
}


def clause(name: str) -> dict[str, Any]:
    return {"type": name, **_CLAUSE_FIELDS.get(name, {"item": 1})}


EDITS = [
    OpenApiExample(
        "Describe", {"title": "Harbour at dusk", "keywords": ["boat", "harbour"]}, request_only=True
    ),
    OpenApiExample("Publish", {"state": "published", "rights": "CC BY 4.0"}, request_only=True),
]

_SITE = "https://library.example"
_ITEM = {
    "id": 1,
    "name": "harbour.jpg",
    "title": "Harbour at dusk",
    "creator": "",
    "date": "1880s",
    "description": "",
    "rights": "http://creativecommons.org/publicdomain/mark/1.0/",
    "media": "image",
    "width": 3000,
    "height": 2000,
    "url": f"{_SITE}/items/1/",
    "thumbnail": f"{_SITE}/items/1/stills/0/thumbnail.jpg",
    "preview": f"{_SITE}/items/1/stills/0/preview.jpg",
    "keywords": ["boat", "harbour"],
    "source_url": "",
    "page_url": "",
    "shot": None,
}
_HIT = {
    **_ITEM,
    "score": 0.91,
    "why": [{"clause": "object", "path": "query", "score": 0.91, "share": 0.91}],
    "frame": 0,
    "matches": [{"box": [0.1, 0.4, 0.3, 0.2], "scale": 0.5, "rotation": 12.0}],
}
ANSWERS: dict[str, Any] = {
    "Answer": {"count": 1, "count_is_estimate": False, "results": [_HIT], "notes": []},
    "Changes": {
        "results": [{"id": 2, "changed": "2026-05-01T12:00:00.000000Z", "deleted": True, "item": None}],
        "next": None,
        "cursor": "1777636800000000-7",
    },
    "Fault": {"field": "query.clauses.1.box", "detail": "The box has no area."},
}
