"""Records as a spreadsheet that imports again unchanged."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import IO, Any

from more_itertools import chunked

from catalog.curation.edits import TEXT_FIELDS
from catalog.curation.writing import read_values
from catalog.models import Item
from catalog.models.changes import BATCH
from catalog.sheets.cells import guard, join_list
from catalog.sheets.columns import FILE, KEY, LISTS, export_header
from catalog.sheets.matching import item_key


def _rows(ids: Iterable[int]) -> Iterator[list[str]]:
    yield [export_header(target) for target in (FILE, *TEXT_FIELDS, *LISTS, KEY)]
    for some in chunked(ids, BATCH):
        values = read_values(some)
        files = Item.objects.filter(pk__in=some).values_list("pk", "name", "original__sha256", "shot_start")
        names = {pk: (name, item_key(sha256, start)) for pk, name, sha256, start in files}
        for pk in some:
            if pk in values and pk in names:
                (name, key), each = names[pk], values[pk]
                yield [
                    name,
                    *each.fields.values(),
                    join_list(each.keywords),
                    join_list(each.collections),
                    key,
                ]


def as_csv(ids: Iterable[int]) -> Iterator[bytes]:
    # The mark tells Excel that this is UTF-8. With every cell quoted, none can be split into a formula.
    yield "\ufeff".encode()
    for rows in chunked(_rows(ids), BATCH):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows([guard(cell) for cell in row] for row in rows)
        yield text.getvalue().encode()


def write_xlsx(ids: Iterable[int], file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Items")
    sheet.freeze_panes = "B2"
    for letter in "ABCE":
        sheet.column_dimensions[letter].width = 36

    def cell(text: str) -> Any:
        made = WriteOnlyCell(sheet, text or None)
        made.number_format = "@"  # so that "1-2" typed into it does not become the first of February
        if text:
            made.data_type = "s"
        return made

    for row in _rows(ids):
        sheet.append([cell(text) for text in row])
    book.save(file)
