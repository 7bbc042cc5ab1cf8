"""Which column holds what, and what a row asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from catalog.curation.edits import TEXT_FIELDS, Edit, checked_field, checked_names, field_label
from catalog.errors import BadSheet
from catalog.records import clean_text
from catalog.sheets.cells import split_list

KEY, FILE, IDENTIFIER = "key", "file", "identifier"
LISTS = ("keywords", "collections")
TARGETS = (KEY, FILE, *TEXT_FIELDS, *LISTS)

# The headers that mean each target. Export writes the first; of two in one sheet, the earlier here is taken.
HEADERS = {
    KEY: "cbird key",
    FILE: "file, file name, path, file path, image, image file, image file name, original file name",
    IDENTIFIER: "identifier, accession number, accession no, object number, inventory number, id, object id",
    "title": "title, object title, headline",
    "creator": "creator, artist, artist display name, artist name, maker, author, photographer",
    "date": "date, date created, creation date, object date, display date, dated, date taken, year",
    "description": "description, caption, abstract",
    "contributor": "contributor",
    "publisher": "publisher",
    "type": "type, object type, object name, genre, classification",
    "format": "format, medium, materials, material, technique",
    "source": "source, credit line, credit",
    "language": "language",
    "relation": "relation",
    "coverage": "coverage, place, spatial, period",
    "rights": "rights, license, licence, rights statement, rights and reproduction, copyright",
    "source_url": "source url, file url, image url",
    "page_url": "page url, link resource, landing page",
    "state": "publication state",
    "keywords": "keywords, keyword, subject, subjects, tags",
    "collections": "collections, collection",
}


def _spelling(header: str) -> str:
    return re.sub(r"^(dc|dcterms)[:._ ]|[\W_]+", "", header.strip().casefold())


_MEANINGS = {
    _spelling(header): (target, rank)
    for target, headers in HEADERS.items()
    for rank, header in enumerate(headers.split(", "))
}


def export_header(target: str) -> str:
    return HEADERS[target].partition(",")[0]


def target_label(target: str) -> str:
    return {KEY: _("Key from an export"), FILE: _("File name")}.get(target) or field_label(target)


def recognized(header: Sequence[str]) -> dict[str, list[int]]:
    """The columns of each target that the header names. A header that is repeated gives several."""
    found: dict[str, dict[int, list[int]]] = {}
    for column, text in enumerate(header):
        if meaning := _MEANINGS.get(_spelling(text[:100])):
            found.setdefault(meaning[0], {}).setdefault(meaning[1], []).append(column)
    return {target: ranks[min(ranks)] for target, ranks in found.items()}


@dataclass(frozen=True)
class Entry:
    """A row, understood: the names under which it looks for an item, and what it would do to it."""

    key: str
    file: str
    identifier: str
    edit: Edit


@dataclass(frozen=True)
class Layout:
    """How to read rows. With `mirror`, an empty cell clears its field and a list replaces the item's own."""

    width: int
    columns: dict[str, list[int]]
    mirror: bool = False

    def __post_init__(self) -> None:
        if not self.columns.keys() & {KEY, FILE, IDENTIFIER}:
            raise BadSheet(_("No column says which item a row is for. Head one “file” or “identifier”."))

    def label(self, cells: list[str]) -> str:
        return self._first(cells, FILE) or self._first(cells, IDENTIFIER) or self._first(cells, KEY)

    def entry(self, cells: list[str]) -> Entry:
        """Raises BadSheet, with all that is wrong with the row."""
        if any(map(str.strip, cells[self.width :])):
            raise BadSheet(_("It has more cells than the header. Is a separator inside a cell not quoted?"))
        fields, lists, faults = {}, {}, []
        for target, columns in self.columns.items():
            texts = [text for column in columns if (text := cells[column].strip())]
            if target in (KEY, FILE) or not (texts or (self.mirror and target != "state")):
                continue
            try:
                if target in LISTS:
                    # A collection's name is more likely to hold a comma than a list of them is.
                    ending = ";" if target == "collections" else ""
                    lists[target] = checked_names(
                        target, [each for text in texts for each in split_list(text + ending)]
                    )
                else:
                    joint = "\n" if target == "description" else "; "
                    fields[target] = checked_field(target, joint.join(dict.fromkeys(texts)))
            except ValidationError as error:
                faults.append(f"{field_label(target)}: {error.messages[0]}")
        if faults:
            raise BadSheet(" ".join(faults))
        edit = Edit(
            fields,
            add_keywords=dict.fromkeys(lists.get("keywords", ()), 1.0),
            add_collections=dict.fromkeys(lists.get("collections", ())),
            replace=list(lists) if self.mirror else (),
        )
        return Entry(self._first(cells, KEY), self._first(cells, FILE), fields.get(IDENTIFIER, ""), edit)

    def _first(self, cells: list[str], target: str) -> str:
        return next(
            (text for column in self.columns.get(target, ()) if (text := clean_text(cells[column]))), ""
        )
