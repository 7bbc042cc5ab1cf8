"""What a parser makes of a download."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

Passage = tuple[str, float]


class Weight:
    """How surely a piece of text speaks of the picture, by where it stands."""

    CAPTION = 1.0
    ALT = 1.0
    TITLE = 0.8
    IMPLIED_CAPTION = 0.7
    LINK_TEXT = 0.7
    DESCRIPTION = 0.5
    FILE_NAME = 0.4
    HEADING = 0.3
    NEARBY = 0.15


@dataclass(frozen=True)
class Find:
    """A picture or video file that a document shows or names."""

    renditions: tuple[str, ...]
    """Its URLs, largest first. The next is tried when one cannot be had."""
    page_url: str
    passages: tuple[Passage, ...] = ()
    record: dict[str, str] = field(default_factory=dict)
    """Catalogue fields: title, description, creator, date, rights and the like."""
    is_video: bool = False
    preview_of: str = ""
    """A page that may show this same picture larger, such as the one a thumbnail links to."""

    @property
    def url(self) -> str:
        return self.renditions[0]


@dataclass(frozen=True)
class Document:
    finds: tuple[Find, ...] = ()
    links: tuple[str, ...] = ()
    indexes: tuple[str, ...] = ()
    """Sitemaps, IIIF manifests and IIIF collections that it lists."""
    icons: tuple[str, ...] = ()
    """Pictures that the markup alone shows to be icons, spacers or tracking pixels."""
    withholds_pictures: bool = False


class UnreadableDocumentError(ValueError):
    """The download is not a document that names pictures. The message says why."""


_CONTROL_OR_SURROGATE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
MAX_TEXT = 2000


def tidy(text: str | None) -> str:
    """One line of text that any database can store."""
    if not text:
        return ""
    if text.isprintable() and "  " not in text:  # most text, for which this is several times quicker
        return text.strip()[:MAX_TEXT]
    return _CONTROL_OR_SURROGATE.sub("", " ".join(text.split()))[:MAX_TEXT]


def parse_html(text: str) -> etree._Element | None:
    # Old pages leave hundreds of tags open, and libxml2 stops at a depth of 256 without huge_tree.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(text.encode(errors="replace"), parser)


def without_markup(text: str) -> str:
    root = parse_html(re.sub(r"(?i)<br|</p", r" \g<0>", text)) if "<" in text or "&" in text else None
    if root is None:
        return tidy(text)
    etree.strip_elements(root, "script", "style", with_tail=False)
    return tidy("".join(root.itertext()))


def distinct_passages(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    """Each text once, at its highest weight: an alt text often repeats the caption."""
    weights: dict[str, float] = {}
    for text, weight in passages:
        if text:
            weights[text] = max(weight, weights.get(text, 0))
    return tuple(weights.items())


def filled(**fields: str) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}


def listed(value: object) -> list[Any]:
    """JSON-LD allows one value wherever it allows a list."""
    return value if isinstance(value, list) else [] if value is None else [value]
