"""Manifests and collections, in the IIIF Presentation API 3."""

import re
from typing import Any

from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils.html import format_html
from django.utils.translation import gettext as _

from catalog.curation.edits import field_label
from catalog.iiif.parameters import largest
from catalog.iiif.service import ImageService
from catalog.models import Collection, Item
from catalog.models.keywords import keywords_of
from catalog.records import DUBLIN_CORE

CONTEXT = "http://iiif.io/api/presentation/3/context.json"
# The API has no paging, so a larger collection is divided into parts, each for a run of this many ids.
PART = 1000
# The only values that `rights` may take, spelled as their publishers define them (section 3.1).
_RIGHTS = re.compile(r"https?(://(creativecommons|rightsstatements)\.org/\S+)")

Json = dict[str, Any]


def manifest(item: Item, service: ImageService, origin: str) -> Json:
    base = service.url(origin)
    facts = [
        (field_label(name), [getattr(item, name)])
        for name in DUBLIN_CORE
        if name != "description" and getattr(item, name)
    ]
    if keywords := keywords_of([item.pk])[item.pk]:
        facts.append((_("Keywords"), keywords))
    found = {
        "@context": CONTEXT,
        **_manifest_reference(item, origin),
        "summary": item.description and _values([item.description]),
        "metadata": [{"label": _label(name), "value": _values(texts)} for name, texts in facts],
        "homepage": [
            {
                "id": origin + item.get_absolute_url(),
                "type": "Text",
                "label": _label(str(item)),
                "format": "text/html",
            }
        ],
        "seeAlso": [
            {"id": f"{origin}/api/v1/items/{item.pk}/", "type": "Dataset", "format": "application/json"}
        ],
        "provider": [{"id": f"{origin}/", "type": "Agent", "label": _label(settings.CBIRD_NAME)}],
        "partOf": [_collection_reference(each, origin) for each in item.collections.all()],
        "items": [_canvas(service, base, origin)],
    }
    if rights := _RIGHTS.fullmatch(item.rights):
        found["rights"] = f"http{rights[1]}"
    elif item.rights:
        found["requiredStatement"] = {"label": _label(_("Rights")), "value": _values([item.rights])}
    return {name: value for name, value in found.items() if value}


def _canvas(service: ImageService, base: str, origin: str) -> Json:
    width, height = largest(service.width, service.height, service)
    painting = {
        "id": f"{base}/canvas/page/image",
        "type": "Annotation",
        "motivation": "painting",
        "target": f"{base}/canvas",
        "body": {
            "id": f"{base}/full/max/0/default.jpg",
            "type": "Image",
            "format": "image/jpeg",
            "width": width,
            "height": height,
            "service": [service.reference(origin)],
        },
    }
    return {
        "id": f"{base}/canvas",
        "type": "Canvas",
        "width": service.width,
        "height": service.height,
        "items": [{"id": f"{base}/canvas/page", "type": "AnnotationPage", "items": [painting]}],
    }


def collection(chosen: Collection | None, part: int | None, origin: str) -> Json | None:
    """A collection, or with None the whole library. One that shows no published item is None."""
    items = Item.objects.published().filter(collections=chosen) if chosen else Item.objects.published()
    own = _collection_reference(chosen, origin)
    if part is None:
        inner = [] if chosen else [_collection_reference(each, origin) for each in _shown_collections()]
        members = inner + _manifests_or_parts(items, own, origin)
    else:
        own = _part_reference(own, part)
        members = _manifest_references(items.filter(pk__range=(part * PART, (part + 1) * PART - 1)), origin)
    if not members and (chosen or part is not None):
        return None
    summary = {"summary": _values([chosen.description])} if chosen and chosen.description else {}
    return {"@context": CONTEXT, **own, **summary, "items": members}


def _shown_collections() -> QuerySet[Collection]:
    return Collection.objects.filter(Exists(Item.objects.published().filter(collections=OuterRef("pk"))))


def _manifests_or_parts(items: QuerySet[Item], whole: Json, origin: str) -> list[Json]:
    if not items[PART:].exists():
        return _manifest_references(items, origin)
    parts = items.annotate(part=F("pk") / PART).order_by("part").values_list("part", flat=True).distinct()
    return [_part_reference(whole, part) for part in parts]


def _manifest_references(items: QuerySet[Item], origin: str) -> list[Json]:
    return [
        _manifest_reference(item, origin) for item in items.only("title", "name", "modified").order_by("pk")
    ]


def _manifest_reference(item: Item, origin: str) -> Json:
    return {
        "id": f"{origin}/iiif/3/{item.pk}/manifest",
        "type": "Manifest",
        "label": _label(str(item)),
        "thumbnail": [{"id": origin + item.thumbnail_url, "type": "Image", "format": "image/jpeg"}],
    }


def _collection_reference(chosen: Collection | None, origin: str) -> Json:
    name, label = (chosen.pk, chosen.name) if chosen else ("top", settings.CBIRD_NAME)
    return {"id": f"{origin}/iiif/3/collection/{name}", "type": "Collection", "label": _label(label)}


def _part_reference(whole: Json, part: int) -> Json:
    numbers = {"name": whole["label"]["none"][0], "first": max(part * PART, 1), "last": (part + 1) * PART - 1}
    label = _("%(name)s, items %(first)d to %(last)d") % numbers
    return {"id": f"{whole['id']}/part/{part}", "type": "Collection", "label": _label(label)}


def _label(text: str) -> Json:
    return {"none": [text]}


def _values(texts: list[str]) -> Json:
    """Viewers read a value in angle brackets as HTML (section 4.5), so text that has any is sent escaped."""
    return {"none": [format_html("<span>{}</span>", text) if "<" in text else text for text in texts]}
