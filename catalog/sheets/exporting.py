"""Records as a spreadsheet that imports again unchanged. Both kinds are sent as they are written."""

import csv
import io
from collections.abc import Iterable, Iterator

from more_itertools import chunked

from catalog.curation.edits import TEXT_FIELDS
from catalog.curation.writing import read_values
from catalog.models import Item
from catalog.models.changes import BATCH
from catalog.sheets.cells import guard, join_list
from catalog.sheets.columns import FILE, KEY, LISTS, export_header
from catalog.sheets.matching import item_key
from catalog.sheets.workbook import stream_workbook

COLUMNS = (FILE, *TEXT_FIELDS, *LISTS, KEY)


def _rows(ids: Iterable[int]) -> Iterator[list[str]]:
    yield [export_header(target) for target in COLUMNS]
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


def as_xlsx(ids: Iterable[int]) -> Iterator[bytes]:
    return stream_workbook(chunked(_rows(ids), BATCH), len(COLUMNS))
