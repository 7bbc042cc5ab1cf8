"""Finding the file or the item that a row is for."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Generic, TypeVar

from more_itertools import ilen

from catalog.models import Item, Source
from catalog.models.files import name_stem
from catalog.sheets.columns import Entry

Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Named(Generic[Thing]):
    """A thing, and the name and location of a file that stands for it."""

    thing: Thing
    name: str
    location: str


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", path) if part not in ("", ".")] or [""]


def stems(cell: str) -> set[str]:
    """A cell may leave the ending out, and then 1979.486.1 is all stem."""
    return {name_stem(cell), _parts(cell)[-1].casefold()}


def closest(cell: str, by_stem: Mapping[str, Sequence[Named[Thing]]], folder: str = "") -> set[Thing]:
    """The things whose files fit the name or path in a cell best. `folder` is where the sheet lies, if known."""
    wanted = _parts(cell)
    folded = [part.casefold() for part in wanted]
    fits: dict[tuple[int, ...], set[Thing]] = defaultdict(set)
    for file in (file for stem in stems(cell) for file in by_stem.get(stem, ())):
        is_whole = file.name.casefold() == folded[-1]
        if is_whole or name_stem(file.name) == folded[-1]:
            path = _parts(file.location)
            upwards = zip(folded[-2::-1], path[-2::-1], strict=False)
            shared = ilen(takewhile(lambda pair: pair[0] == pair[1].casefold(), upwards))
            is_beside = bool(folder) and path[:-1] == _parts(folder) + wanted[:-1]
            fits[is_whole, shared, is_beside, file.name == wanted[-1]].add(file.thing)
    return fits[max(fits)] if fits else set()


def item_key(sha256: str, shot_start: float | None) -> str:
    """What names an item in an export. It means the same in any library that holds the file."""
    return f"sha256:{sha256}" + ("" if shot_start is None else f"@{shot_start:.3f}")


@dataclass(frozen=True)
class Found:
    """The items that a row fits, how many files those are, and the kind and text of the name that found them."""

    items: list[int]
    files: int
    by: str


class Matcher:
    """Finds the items of some hundreds of rows in a few queries, among the originals `within` if given."""

    def __init__(
        self, entries: Iterable[Entry], within: Container[int] | None = None, folder: str = ""
    ) -> None:
        entries = list(entries)
        self.within, self.folder = within, folder
        hashes = {entry.key.removeprefix("sha256:").partition("@")[0] for entry in entries}
        self.by_key: dict[str, tuple[int, int]] = {}
        keyed = Item.objects.filter(original__sha256__in=hashes - {""})
        for original, pk, sha256, start in keyed.values_list(
            "original", "pk", "original__sha256", "shot_start"
        ):
            if self._allows(original):
                self.by_key[item_key(sha256, start)] = (original, pk)

        entries = [entry for entry in entries if not entry.key]
        self.by_identifier: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        identified = Item.objects.filter(identifier__in={entry.identifier for entry in entries} - {""})
        for original, pk, identifier in identified.values_list("original", "pk", "identifier"):
            if self._allows(original):
                self.by_identifier[identifier][original].append(pk)

        self.by_stem: dict[str, list[Named[int]]] = defaultdict(list)
        self.items_of: dict[int, dict[int, None]] = defaultdict(dict)
        wanted = {stem for entry in entries for stem in stems(entry.file or entry.identifier)} - {""}
        sources = Source.objects.filter(stem__in=wanted, original__items__isnull=False)
        for original, pk, stem, *file in sources.values_list(
            "original", "original__items", "stem", "name", "location"
        ):
            if self._allows(original):
                self.by_stem[stem].append(Named(original, *file))
                self.items_of[original][pk] = None

    def find(self, entry: Entry) -> Found:
        """A key decides alone. A file name comes next, with the identifier to choose among its namesakes."""
        if entry.key:
            items = [self.by_key[entry.key][1]] if entry.key in self.by_key else []
            return Found(items, len(items), entry.key)
        identified = self.by_identifier.get(entry.identifier, {})
        named = closest(entry.file, self.by_stem, self.folder) if entry.file else set()
        if len(named) > 1:
            named = named & identified.keys() or named
        if not named and identified:
            return Found(
                [pk for items in identified.values() for pk in items], len(identified), entry.identifier
            )
        if not entry.file and entry.identifier:  # scans are often named after the object's number
            named = closest(entry.identifier, self.by_stem, self.folder)
        return Found(
            [pk for each in named for pk in self.items_of[each]], len(named), entry.file or entry.identifier
        )

    def _allows(self, original: int) -> bool:
        return self.within is None or original in self.within
