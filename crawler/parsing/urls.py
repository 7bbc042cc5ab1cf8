"""URLs as pages write them, turned into the one form that is requested and stored."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

from crawler.parsing.documents import tidy

MAX_URL_LENGTH = 2000
PICTURE_SUFFIXES = frozenset(
    ["avif", "bmp", "gif", "heic", "heif", "jfif", "jp2", "jpe", "jpeg", "jpg", "png", "tif", "tiff", "webp"]
)
VIDEO_SUFFIXES = frozenset(["avi", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "ogv", "webm", "wmv"])

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PLAIN_PATH = re.compile(r"/?(?:[\w~-][\w.~-]*+/?)++", re.ASCII)
_TRACKING_PARAMETER = re.compile(r"(?:utm_\w+|fbclid|gclid|phpsessid|jsessionid)=", re.IGNORECASE)


@lru_cache(maxsize=4096)
def normalize(url: str, encoding: str = "utf-8") -> str | None:
    """The ASCII form of an absolute http or https URL, or None for anything else.

    As in a browser, the path is escaped as UTF-8 and the query in the encoding of the page.
    """
    try:
        parts = urlsplit(safe_url_string(url.partition("#")[0], encoding))
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or "@" in parts.netloc:
        return None
    host = parts.netloc.lower()
    if port == _DEFAULT_PORTS[parts.scheme]:
        host = host.rpartition(":")[0]
    path = re.sub(r"%[0-9a-f]{2}", lambda escape: escape[0].upper(), parts.path, flags=re.IGNORECASE)
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING_PARAMETER.match(pair))
    url = urlunsplit((parts.scheme, host, path or "/", query, ""))
    return url if len(url) <= MAX_URL_LENGTH and url.isascii() and url.isprintable() else None


class Base:
    """Resolves a document's references against its normalized URL."""

    def __init__(self, url: str, encoding: str = "utf-8") -> None:
        self.url = url
        self.encoding = "utf-8" if encoding.lower().startswith(("utf-16", "utf-32")) else encoding
        self._origin = origin(url)
        self._folder = folder(url)

    def resolve(self, reference: str | None) -> str | None:
        if not reference or not (reference := reference.strip()):
            return None
        # Most references need no escaping, and the general way costs more than parsing the page does.
        if _PLAIN_PATH.fullmatch(reference):
            url = (self._origin if reference[0] == "/" else self._folder) + reference
            return url if len(url) <= MAX_URL_LENGTH else None
        path, mark, query = reference.partition("?")
        try:
            return normalize(urljoin(self.url, path.replace("\\", "/") + mark + query), self.encoding)
        except ValueError:
            return None


def origin(url: str) -> str:
    """Scheme, host and port of a normalized URL."""
    return url[: url.index("/", len("https://"))]


def folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


@lru_cache(maxsize=4096)
def suffix(url: str) -> str:
    """That of the file which the URL names. A wiki's "File:Otter.jpg" is a page about a file, and has none."""
    stem, dot, ending = url.partition("?")[0].rpartition("/")[2].rpartition(".")
    return ending.lower() if dot and not (_is_in_wiki(url) and ":" in unquote(stem)) else ""


def _is_in_wiki(url: str) -> bool:
    return "/wiki/" in url or "/index.php/" in url


def file_name(url: str) -> str:
    """The name that a download goes by. A IIIF image is named by its identifier, not "default.jpg"."""
    segments = url.partition("?")[0].rstrip("/").split("/")
    if len(segments) > 7 and segments[-1] in ("default.jpg", "native.jpg"):
        segments[-1] = f"{segments[-5]}.jpg"
    return tidy(re.split(r"[/\\]", unquote(segments[-1]))[-1])[-200:] or "picture"
