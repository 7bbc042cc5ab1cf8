"""robots.txt, as RFC 9309 reads it."""

from dataclasses import dataclass

from protego import Protego

from crawler.fetching.visits import Refusal
from crawler.parsing.directives import ROBOT_NAMES
from crawler.parsing.urls import Base
from crawler.reasons import Reason

PARSED_BYTES = 512 * 2**10
"""Section 2.5 asks for at least 500 KiB."""
FRESH_SECONDS = 24 * 3600
"""Section 2.4."""
MAX_SITEMAPS = 50
_NAMES = " ".join(ROBOT_NAMES)


@dataclass(frozen=True)
class Robots:
    """The rules of one scheme, host and port."""

    rules: Protego | None = None
    unreachable: tuple[Reason, str] | None = None

    @classmethod
    def from_answer(cls, status: int, body: bytes) -> "Robots":
        """A missing file allows everything (2.3.1.3), and a server error nothing (2.3.1.4)."""
        if 200 <= status < 300:
            return cls(Protego.parse(body[:PARSED_BYTES].decode("utf-8-sig", errors="replace")))
        if status >= 500 or status == 429:
            return cls(unreachable=(Reason.NO_ROBOTS, f"HTTP {status}"))
        return cls()

    def check(self, url: str) -> None:
        if self.unreachable:
            raise Refusal(*self.unreachable)
        if self.rules and not self.rules.can_fetch(url, _NAMES):
            raise Refusal(Reason.ROBOTS)

    @property
    def crawl_delay(self) -> float:
        return (self.rules.crawl_delay(_NAMES) if self.rules else None) or 0

    def sitemaps(self, origin: str) -> tuple[str, ...]:
        """Those that it lists, or else the customary place."""
        urls = map(Base(f"{origin}/").resolve, self.rules.sitemaps if self.rules else ())
        return tuple(filter(None, urls))[:MAX_SITEMAPS] or (f"{origin}/sitemap.xml",)
