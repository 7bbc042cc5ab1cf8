"""XML sitemaps and sitemap indexes, with Google's image and video extensions."""

import zlib
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from crawler.parsing.documents import (
    Document,
    Find,
    UnreadableDocumentError,
    Weight,
    distinct_passages,
    filled,
    tidy,
)
from crawler.parsing.page import words_in_file_name
from crawler.parsing.urls import Base

MAX_SITEMAP_BYTES = 50 * 2**20
"""The protocol's own limit, once uncompressed."""
GZIP_MAGIC = b"\x1f\x8b"
PADDING = b"\xef\xbb\xbf \t\r\n"
"""What editors and templates leave before a file's first tag: a byte order mark and blank lines."""


def parse_sitemap(body: bytes, url: str) -> Document:
    try:
        if body.startswith(GZIP_MAGIC):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES)
        root = etree.fromstring(
            body.lstrip(PADDING), etree.XMLParser(resolve_entities=False, no_network=True)
        )
    except (zlib.error, etree.XMLSyntaxError) as error:
        raise UnreadableDocumentError(f"not well-formed XML: {error}") from error
    if root.tag.rpartition("}")[2] not in ("urlset", "sitemapindex"):
        raise UnreadableDocumentError("XML, but not a sitemap")
    base = Base(url)
    pages = [
        (entry, link) for entry in root.iterchildren("{*}url") if (link := _location(entry, "loc", base))
    ]
    sitemaps = (_location(entry, "loc", base) for entry in root.iterchildren("{*}sitemap"))
    return Document(
        finds=tuple(find for entry, link in pages for find in _finds(entry, link, base)),
        links=tuple(link for _, link in pages),
        indexes=tuple(filter(None, sitemaps)),
    )


def _location(entry: Element, name: str, base: Base) -> str | None:
    return base.resolve(entry.findtext(f"{{*}}{name}"))


def _finds(entry: Element, page_url: str, base: Base) -> Iterator[Find]:
    for medium in entry.iterchildren("{*}image", "{*}video"):
        is_video = medium.tag.endswith("video")
        if url := _location(medium, "content_loc" if is_video else "loc", base):
            title = tidy(medium.findtext("{*}title"))
            caption = tidy(medium.findtext("{*}caption") or medium.findtext("{*}description"))
            passages = [
                (caption, Weight.CAPTION),
                (title, Weight.TITLE),
                (words_in_file_name(url), Weight.FILE_NAME),
            ]
            record = filled(
                title=title or caption, description=caption, rights=tidy(medium.findtext("{*}license"))
            )
            yield Find((url,), page_url, distinct_passages(passages), record, is_video, preview_of=page_url)
