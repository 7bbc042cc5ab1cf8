"""What a run asks of the fetching process, and what it gets back."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from crawler.fetching.addresses import AddressPolicy
from crawler.parsing.documents import Document
from crawler.reasons import Reason
from crawler.scope import Scope


class Kind(StrEnum):
    PAGE = "page"
    INDEX = "index"
    PICTURE = "picture"
    VIDEO = "video"
    ICON = "icon"

    @property
    def is_file(self) -> bool:
        return self in (Kind.PICTURE, Kind.VIDEO)


@dataclass(frozen=True)
class Rules:
    spool: Path
    """The folder into which pictures and videos are downloaded."""
    user_agent: str
    byte_budget: int
    addresses: AddressPolicy
    delay: float
    """Seconds between requests to one host. With none, several requests run at once."""
    patience: float = 20
    """Seconds for which a server may stall."""


@dataclass(frozen=True)
class Version:
    """What tells whether a download has changed since."""

    location: str = ""
    """The URL that served it, after redirects."""
    etag: str = ""
    last_modified: str = ""
    size: int = 0


@dataclass(frozen=True)
class Visit:
    id: int
    kind: Kind
    urls: tuple[str, ...]
    """Tried in turn until one gives something."""
    scope: Scope
    known: Version = Version()
    is_start: bool = False


@dataclass(frozen=True)
class Result:
    """Holds a document, or a downloaded file, or the reason that there is neither."""

    id: int
    reason: Reason | None = None
    detail: str = ""
    version: Version | None = None
    document: Document | None = None
    is_html: bool = False
    path: Path | None = None
    sitemaps: tuple[str, ...] = ()
    """For a start page: those of its site."""
    bytes_received: int = 0


class Refusal(Exception):
    """A visit ends without a download."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail
