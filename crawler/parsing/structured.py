"""What a page declares for machines: Open Graph tags, JSON-LD and its licence."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml.etree import _Element as Element

from crawler.parsing.documents import Find, Weight, distinct_passages, filled, listed, tidy, without_markup
from crawler.parsing.urls import VIDEO_SUFFIXES, Base, suffix

_LICENCE_TAGS = ("dcterms.license", "dc.rights", "dcterms.rights", "license", "copyright")
# What these show is the site's or the writer's badge, not the subject of the page.
_BADGE_KEYS = frozenset(["logo", "publisher", "author", "creator", "brand", "thumbnail"])
_BADGE_TYPES = frozenset(["Organization", "NewsMediaOrganization", "WebSite"])


@dataclass(frozen=True)
class Declarations:
    finds: list[Find]
    licence: str


def read_declarations(root: Element, tags: list[tuple[str, str]], base: Base, page_url: str) -> Declarations:
    """`tags` holds the lowercased name and the content of each `meta` element."""
    named = dict(reversed(tags))
    finds = list(_open_graph(tags, named, base, page_url))
    licence = next((tidy(named[name]) for name in _LICENCE_TAGS if named.get(name)), "")
    for node in _json_ld_nodes(root):
        finds += _json_ld_finds(node, base, page_url)
        if not _types(node) & {"ImageObject", "VideoObject"}:
            licence = _licence(node, base) or licence
    return Declarations(finds, licence)


def _open_graph(
    tags: list[tuple[str, str]], named: dict[str, str], base: Base, page_url: str
) -> Iterator[Find]:
    groups: list[dict[str, str]] = []
    for name, content in tags:
        if name in ("og:image", "og:video") or (name in ("og:image:url", "og:video:url") and not groups):
            groups.append({"url": content, "medium": name.split(":")[1]})
        elif name == "og:image:alt" and groups:
            groups[-1]["alt"] = content
    if not groups and "twitter:image" in named:
        groups.append({"url": named["twitter:image"], "medium": "image"})
    for group in groups:
        url, is_video = base.resolve(group["url"]), group["medium"] == "video"
        if not url or (is_video and suffix(url) not in VIDEO_SUFFIXES):
            continue
        alt, title = tidy(group.get("alt")), tidy(named.get("og:title"))
        passages = [
            (alt, Weight.ALT),
            (title, Weight.DESCRIPTION),
            (tidy(named.get("og:description")), Weight.NEARBY),
        ]
        yield Find(
            (url,), page_url, distinct_passages(passages), filled(title=alt or title), is_video, page_url
        )


def _json_ld_nodes(root: Element) -> Iterator[dict[str, Any]]:
    for script in root.iter("script"):
        if script.get("type", "").strip().lower() != "application/ld+json":
            continue
        try:
            stack = [json.loads(script.text or "", strict=False)]
        except (ValueError, RecursionError):
            continue
        while stack:
            value = stack.pop()
            if isinstance(value, list):
                stack += reversed(value)
            elif isinstance(value, dict) and not _types(value) & _BADGE_TYPES:
                yield value
                stack += (child for key, child in value.items() if key not in _BADGE_KEYS)


def _json_ld_finds(node: dict[str, Any], base: Base, page_url: str) -> Iterator[Find]:
    types = _types(node)
    is_video = "VideoObject" in types
    if is_video or "ImageObject" in types:
        references = [node.get("contentUrl") or (None if is_video else node.get("url"))]
        weight = Weight.TITLE
        credit = filled(
            creator=_text(node.get("creator") or node.get("author")),
            date=_text(node.get("dateCreated")),
            rights=_licence(node, base),
        )
    else:
        images = listed(node.get("image"))
        references = [image.get("url") if isinstance(image, dict) else image for image in images]
        weight, credit = Weight.DESCRIPTION, {}
    for reference in references:
        url = base.resolve(reference) if isinstance(reference, str) else None
        if not url or (is_video and suffix(url) in ("m3u8", "mpd")):
            continue
        caption, name = _text(node.get("caption")), _text(node.get("name") or node.get("headline"))
        description = _text(node.get("description"))
        passages = distinct_passages([(caption, Weight.CAPTION), (name, weight), (description, weight / 2)])
        record = filled(title=name or caption, description=caption or description) | credit
        yield Find((url,), page_url, passages, record, is_video, page_url)


def _licence(node: dict[str, Any], base: Base) -> str:
    for value in listed(node.get("license")):
        stated = value.get("url") or value.get("@id") if isinstance(value, dict) else value
        if isinstance(stated, str):
            return (stated.startswith("/") and base.resolve(stated)) or tidy(stated)
    return ""


def _types(node: dict[str, Any]) -> set[str]:
    return {name.rpartition("/")[2] for name in listed(node.get("@type")) if isinstance(name, str)}


def _text(value: object) -> str:
    parts = (
        part.get("name") or part.get("@value") if isinstance(part, dict) else part for part in listed(value)
    )
    return without_markup("; ".join(part for part in parts if isinstance(part, str)))
