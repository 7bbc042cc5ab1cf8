"""A visit from start to end: the download, and for a document what it says."""

import gzip
import re
import zlib
from dataclasses import replace
from pathlib import Path

from scrapy.http import HtmlResponse, Response

from crawler.fetching.client import Client
from crawler.fetching.transfers import Wanted, header, media_type, too_large
from crawler.fetching.visits import Kind, Refusal, Result, Rules, Version, Visit
from crawler.parsing.directives import Directives
from crawler.parsing.documents import Document, Find, UnreadableDocumentError, Weight, distinct_passages
from crawler.parsing.iiif import parse_iiif
from crawler.parsing.page import parse_page, words_in_file_name
from crawler.parsing.sitemap import GZIP_MAGIC, MAX_SITEMAP_BYTES, PADDING, parse_sitemap
from crawler.parsing.urls import origin
from crawler.reasons import Reason

_DOCUMENT_TYPE = re.compile(r"(?!image/).*(?:html|xml|json|gzip)|text/plain|application/octet-stream|")
_ACCEPT_DOCUMENT = (
    "text/html,application/xhtml+xml,application/ld+json,application/json,application/xml,*/*;q=0.5"
)


def _is_document(media_type: str) -> bool:
    return bool(_DOCUMENT_TYPE.fullmatch(media_type))


def _is_file(media_type: str) -> bool:
    """Servers mislabel pictures freely, so only what is surely something else is turned down."""
    return not any(word in media_type for word in ("html", "xml", "json", "icon", "mpegurl"))


WANTED = {
    Kind.PAGE: Wanted(32 * 2**20, _ACCEPT_DOCUMENT, _is_document),
    Kind.INDEX: Wanted(MAX_SITEMAP_BYTES, _ACCEPT_DOCUMENT, _is_document),
    Kind.PICTURE: Wanted(256 * 2**20, "image/*,*/*;q=0.5", _is_file),
    Kind.VIDEO: Wanted(4 * 2**30, "video/*,*/*;q=0.5", _is_file),
}
_SETTLED = (Reason.OVER_BUDGET, Reason.NOINDEX)
"""No smaller rendition is tried after these."""


class Visitor:
    def __init__(self, client: Client, rules: Rules) -> None:
        self._client, self._rules = client, rules

    async def visit(self, visit: Visit) -> Result:
        refusals: list[Refusal] = []
        path = self._rules.spool / str(visit.id) if visit.kind.is_file else None
        for url in visit.urls:
            try:
                return await self._try(visit, url, path)
            except Refusal as refusal:
                refusals.append(refusal)
                if path:
                    path.unlink(missing_ok=True)
                # Passing trouble with a file that is held must not bring in a smaller one beside it.
                is_held = url == visit.known.location and refusal.reason is not Reason.NOT_FOUND
                if refusal.reason in _SETTLED or is_held:
                    return Result(visit.id, refusal.reason, refusal.detail)
        return Result(visit.id, refusals[0].reason, refusals[0].detail)

    async def _try(self, visit: Visit, url: str, path: Path | None) -> Result:
        def may_go_to(target: str) -> bool:
            if visit.kind is Kind.PAGE and not visit.is_start:
                return visit.scope.includes(target)
            return not visit.scope.excludes(target)

        wanted = WANTED[visit.kind]
        response = await self._client.get(url, wanted, visit.known, may_go_to, path)
        if response.status == 304 and visit.known.location:
            result = Result(visit.id, Reason.SAME_FILE if path else Reason.SAME_PAGE, version=visit.known)
        elif response.status != 200:
            reason = Reason.NOT_FOUND if response.status in (404, 410) else Reason.HTTP_ERROR
            raise Refusal(reason, f"HTTP {response.status}")
        elif path:
            result = _file(visit, response, path)
        else:
            result = _document(visit, response)
        if visit.is_start:
            robots = await self._client.robots(response.url)
            return replace(result, sitemaps=robots.sitemaps(origin(response.url)))
        return result


def _file(visit: Visit, response: Response, path: Path) -> Result:
    if not _is_file(media_type(response.headers)):
        raise Refusal(Reason.WRONG_TYPE, media_type(response.headers))
    if not Directives.parse(_robots_headers(response)).may_index:
        raise Refusal(Reason.NOINDEX)
    version = _version(response, path.stat().st_size)
    if "gzip" in header(response.headers, "Content-Encoding").lower():
        _unpack(path, WANTED[visit.kind].max_bytes)
    return Result(visit.id, version=version, path=path)


def _unpack(path: Path, max_bytes: int) -> None:
    """Object stores send a file as it was uploaded, whatever was asked for, and Scrapy unpacks no file."""
    with gzip.open(path) as packed:
        path.unlink()
        try:
            with path.open("wb") as plain:
                while chunk := packed.read(2**20):
                    if plain.tell() + len(chunk) > max_bytes:
                        raise too_large(max_bytes)
                    plain.write(chunk)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise Refusal(Reason.UNREADABLE, "its compression is damaged") from error


def _document(visit: Visit, response: Response) -> Result:
    kind, url, start = (
        media_type(response.headers),
        response.url,
        response.body[:1024].lstrip(PADDING),
    )
    is_html = False
    try:
        if kind.startswith(("image/", "video/")) and _is_file(kind) and visit.kind is Kind.PAGE:
            words = distinct_passages([(words_in_file_name(url), Weight.FILE_NAME)])
            document = Document(finds=(Find((url,), url, words, is_video=kind.startswith("video/")),))
        elif not _is_document(kind):
            raise UnreadableDocumentError(kind)
        elif start.startswith(b"{"):
            document = parse_iiif(response.body, url)
        elif start.startswith(GZIP_MAGIC) or re.search(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b", start):
            document = parse_sitemap(response.body, url)
        elif visit.kind is Kind.PAGE and ("html" in kind or re.search(rb"(?i)<(?:!doctype )?html", start)):
            if not isinstance(response, HtmlResponse):
                response = HtmlResponse(url, headers=response.headers, body=response.body)
            document, is_html = (
                parse_page(response.text, url, response.encoding, _robots_headers(response)),
                True,
            )
        else:
            raise UnreadableDocumentError(kind)
    except UnreadableDocumentError as error:
        raise Refusal(Reason.WRONG_TYPE, str(error)) from error
    return Result(visit.id, Reason.PARSED, "", _version(response, len(response.body)), document, is_html)


def _robots_headers(response: Response) -> list[str]:
    return [value.decode("latin-1") for value in response.headers.getlist("X-Robots-Tag")]


def _version(response: Response, size: int) -> Version:
    etag, modified = (header(response.headers, name) for name in ("ETag", "Last-Modified"))
    etag, modified = (text if text.isascii() and text.isprintable() else "" for text in (etag, modified))
    return Version(response.url, etag, modified, size)
