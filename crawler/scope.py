"""Which pages belong to a crawl. Pictures may come from anywhere."""

from dataclasses import dataclass, replace
from enum import StrEnum
from fnmatch import fnmatchcase


class Reach(StrEnum):
    FOLDER = "folder"
    HOST = "host"
    SUBDOMAINS = "subdomains"


@dataclass(frozen=True)
class Scope:
    """http and https, with or without "www.", are one site. All URLs are normalized."""

    reach: Reach
    exclusions: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()

    def around(self, *start_urls: str) -> "Scope":
        roots = (self._root(_bare(url).partition("?")[0]) for url in start_urls)
        return replace(self, roots=tuple(dict.fromkeys((*self.roots, *roots))))

    def includes(self, url: str) -> bool:
        bare = _bare(url)
        if self.reach is Reach.SUBDOMAINS:
            inside = f".{bare.partition('/')[0]}/".endswith(tuple(f".{root}" for root in self.roots))
        else:
            inside = bare.startswith(self.roots)
        return inside and not self.excludes(url)

    def excludes(self, url: str) -> bool:
        """An exclusion matches anywhere in the URL, and only its * is special."""
        return any(
            fnmatchcase(url, f"*{pattern.replace('[', '[[]').replace('?', '[?]')}*")
            for pattern in self.exclusions
        )

    def _root(self, bare: str) -> str:
        if self.reach is Reach.FOLDER:
            return bare.rpartition("/")[0] + "/"
        return bare.partition("/")[0] + "/"


def _bare(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")
