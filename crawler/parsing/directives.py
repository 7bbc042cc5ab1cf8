"""The robots directives of a meta tag or an X-Robots-Tag header."""

from collections.abc import Iterable
from dataclasses import dataclass

ROBOT_NAMES = ("cbird", "c-bird")
_DIRECTIVES_WITH_A_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


@dataclass(frozen=True)
class Directives:
    may_index: bool
    may_follow: bool

    @classmethod
    def parse(cls, lines: Iterable[str]) -> "Directives":
        """Within a line, "name:" addresses the directives after it to that robot alone."""
        words: set[str] = set()
        for line in lines:
            for_us = True
            for part in line.lower().split(","):
                name, colon, rest = (piece.strip() for piece in part.partition(":"))
                if colon and name not in _DIRECTIVES_WITH_A_VALUE and " " not in name:
                    for_us = name in ROBOT_NAMES
                if for_us and name not in _DIRECTIVES_WITH_A_VALUE:
                    words.update((rest if colon else name).split())
        return cls(
            may_index=words.isdisjoint(("noindex", "noimageindex", "none")),
            may_follow=words.isdisjoint(("nofollow", "none")),
        )
