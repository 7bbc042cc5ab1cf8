"""IIIF Presentation 2 and 3: a collection lists further files, a manifest gives pictures with their record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from crawler.parsing.documents import (
    Document,
    Find,
    Passage,
    UnreadableDocumentError,
    Weight,
    distinct_passages,
    filled,
    listed,
    tidy,
    without_markup,
)
from crawler.parsing.urls import Base

Node = dict[str, Any]

_FIELD_LABELS = {
    "title": re.compile(r"title|object ?name"),
    "creator": re.compile(r"(?:creator|artist|author|maker|photographer|contributor)s?\b.*"),
    "date": re.compile(
        r"dates?(?: created| made| of creation| statement| issued)?|created|publication/creation"
    ),
    "description": re.compile(r"(?:image ?|physical )?description|descriptive line|summary"),
    "rights": re.compile(r"rights|licen[cs]e(?:url)?|terms of use|usage terms"),
}
_DESCRIPTIVE_LABEL = re.compile(
    r"subject|keyword|categor|genre|type|medium|material|technique|place|location|depict|topic|coverage"
)
_HAS_A_WORD = re.compile(r"[^\W\d_]{3}")


def parse_iiif(body: bytes, url: str) -> Document:
    try:
        return _read(json.loads(body), Base(url))
    except (ValueError, RecursionError) as error:
        raise UnreadableDocumentError(f"not a IIIF manifest or collection: {error}") from error


def _read(root: object, base: Base) -> Document:
    if not isinstance(root, dict) or _type(root) not in ("Manifest", "Collection"):
        raise ValueError("its type is neither")
    if _type(root) == "Manifest":
        return Document(finds=tuple(_manifest_finds(root, base)))
    keys = ("items", "members", "collections", "manifests", "first", "next")
    members = (_link(member, base) for key in keys for member in listed(root.get(key)))
    return Document(indexes=tuple(dict.fromkeys(filter(None, members))))


def _manifest_finds(manifest: Node, base: Base) -> Iterator[Find]:
    homepages = (_link(page, base) for key in ("homepage", "related") for page in listed(manifest.get(key)))
    page_url = next(filter(None, homepages), base.url)
    shared, shared_passages = _record(manifest)
    name = shared.get("title") or _text(manifest.get("label"))
    canvases = _nodes(manifest, "items") or [
        canvas for sequence in _nodes(manifest, "sequences")[:1] for canvas in _nodes(sequence, "canvases")
    ]
    for number, canvas in enumerate(canvases, start=1):
        own, own_passages = _record(canvas)
        label = _text(canvas.get("label"))
        part = label if any(map(str.isalnum, label)) else str(number)
        title = own.get("title") or (f"{name}, {part}" if name and len(canvases) > 1 else name or label)
        record = shared | own | filled(title=label if name and label.startswith(name) else title)
        passages = [(name, Weight.CAPTION), (label if _HAS_A_WORD.search(label) else "", Weight.TITLE)]
        described = distinct_passages(passages + own_passages + shared_passages)
        for body in _painted(canvas):
            if urls := _renditions(body, base):
                yield Find(urls, page_url, described, record, is_video=_type(body) == "Video")


def _record(node: Node) -> tuple[dict[str, str], list[Passage]]:
    """The catalogue fields. Metadata that has no field of its own is kept at the end of the description."""
    record: dict[str, str] = {}
    passages: list[Passage] = []
    other = []
    for pair in _nodes(node, "metadata"):
        label, value = _text(pair.get("label")), _text(pair.get("value"))
        field = next(
            (name for name, labels in _FIELD_LABELS.items() if labels.fullmatch(label.lower())), None
        )
        if field and field not in record:
            record |= filled(**{field: value})
        elif value:
            other.append(f"{label}: {value}")
        if _DESCRIPTIVE_LABEL.search(label.lower()):
            passages.append((value, Weight.DESCRIPTION))
    summary = _text(node.get("summary") or node.get("description"))
    descriptions = list(dict.fromkeys(filter(None, (summary, record.get("description")))))
    passages += [(text, Weight.DESCRIPTION) for text in descriptions]
    passages += [(record.get("title", ""), Weight.CAPTION), (record.get("creator", ""), Weight.DESCRIPTION)]
    credit = [statement.get("value") for statement in _nodes(node, "requiredStatement")]
    terms = (
        _text(node.get("rights") or node.get("license")),
        record.get("rights"),
        _text(credit or node.get("attribution")),
    )
    record |= filled(
        description="\n".join(descriptions + other),
        date=record.get("date") or _text(node.get("navDate")).partition("T")[0],
        rights="; ".join(dict.fromkeys(filter(None, terms))),
    )
    return record, passages


def _painted(canvas: Node) -> Iterator[Node]:
    """The pictures and videos painted on a canvas. Of a choice, the default."""
    annotations = [note for page in _nodes(canvas, "items") for note in _nodes(page, "items")]
    for annotation in annotations + _nodes(canvas, "images"):
        for body in _nodes(annotation, "body") + _nodes(annotation, "resource"):
            if _type(body) == "Choice":
                body = next(iter(_nodes(body, "default") + _nodes(body, "items")), {})
            if _type(body) == "SpecificResource":
                body = next(iter(_nodes(body, "source") + _nodes(body, "full")), {})
            if _type(body) in ("Image", "Video"):
                yield body
    for companion in _nodes(canvas, "accompanyingCanvas"):
        yield from _painted(companion)


def _renditions(body: Node, base: Base) -> tuple[str, ...]:
    """The image service's largest size first, since the body's own URL is often a reduced one."""
    urls = []
    for service in _nodes(body, "service") + _nodes(body, "services"):
        dialect = " ".join(str(service.get(key, "")) for key in ("@context", "profile", "type", "@type"))
        if (root := _link(service, base)) and re.search(r"ImageService|api/image|image-api", dialect):
            if re.search(r"ImageService3|image/3", dialect):
                endings = ["max/0/default.jpg"]
            elif re.search(r"ImageService1|image/1|image-api", dialect):
                endings = ["full/0/native.jpg"]
            else:
                endings = ["full/0/default.jpg", "max/0/default.jpg"]
            urls += [f"{root.removesuffix('/info.json').rstrip('/')}/full/{ending}" for ending in endings]
            break
    return tuple(dict.fromkeys(filter(None, (*urls, _link(body, base)))))


def _type(node: Node) -> str:
    """Without version 2's prefixes, such as "sc:"."""
    return str(node.get("type") or node.get("@type")).rpartition(":")[2]


def _nodes(node: Node, key: str) -> list[Node]:
    return [child for child in listed(node.get(key)) if isinstance(child, dict)]


def _link(value: object, base: Base) -> str | None:
    reference = value.get("id") or value.get("@id") if isinstance(value, dict) else value
    return base.resolve(reference) if isinstance(reference, str) else None


def _text(value: object) -> str:
    """A language map or a list of language-tagged values as plain text, in English where there is a choice."""
    by_language: dict[str, list[Any]] = {}
    for part in listed(value):
        if not isinstance(part, dict):
            part = {"none": part}
        elif "@value" in part or "value" in part:
            part = {
                part.get("@language") or part.get("language") or "none": part.get("@value", part.get("value"))
            }
        for language, texts in part.items():
            by_language.setdefault(str(language).partition("-")[0], []).extend(listed(texts))
    texts = by_language.get("en") or by_language.get("none") or next(iter(by_language.values()), [])
    return tidy("; ".join(without_markup(str(text)) for text in texts if isinstance(text, str | int)))
