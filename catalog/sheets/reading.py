"""The rows of a CSV or XLSX file, as text, one at a time."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from django.utils.translation import gettext as _
from more_itertools import ilen

from catalog.errors import BadSheet
from catalog.records import clean_text
from catalog.sheets.cells import unguard
from catalog.sheets.columns import recognized

MAX_BYTES = 2**30
MAX_COLUMNS = 1000
MAX_ROWS = 2**20
DELIMITERS = ",;\t|"
# A title, notes and empty rows may stand above the header.
HEADER_WITHIN = 30

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class WrongEncoding(BadSheet):
    """The caller should say how an encoding is named."""


@dataclass(frozen=True)
class Row:
    """`number` is the one that a spreadsheet shows beside it."""

    number: int
    cells: list[str]


class Sheet:
    """A table with a header. `opener` gives the file's bytes, each time from the start. Raises BadSheet."""

    def __init__(self, opener: Callable[[], IO[bytes]], encoding: str = "") -> None:
        self._opener, self._encoding = opener, encoding or "utf-8"
        with opener() as file:
            start, size = file.read(4), file.seek(0, io.SEEK_END)
        if size > MAX_BYTES:
            raise BadSheet(_("It is too large: the limit is %d GB.") % (MAX_BYTES // 2**30))
        if start == _OLD_EXCEL:
            raise BadSheet(
                _("It is an old or password-protected Excel file. Save it as plain XLSX or as CSV.")
            )
        self.is_workbook = start == _ZIP
        # A part is a worksheet's name or a delimiter. The one whose header makes the most sense is taken.
        parts = self._worksheets() if self.is_workbook else DELIMITERS
        candidates = [(part, row) for part in parts for row in self._top_rows(part)]
        if not candidates:
            raise BadSheet(_("It is empty."))
        self._part, header = max(candidates, key=lambda candidate: _likeness_to_header(candidate[1]))
        self.header, self._header_number = [clean_text(cell) for cell in header.cells], header.number
        if len(self.header) > MAX_COLUMNS:
            raise BadSheet(_("It has more than %d columns.") % MAX_COLUMNS)

    def rows(self) -> Iterator[Row]:
        """The rows below the header that hold anything. None is shorter than the header."""
        for row in self._all_rows(self._part, strict=True):
            if row.number > MAX_ROWS:
                raise BadSheet(_("It has more than %s rows.") % f"{MAX_ROWS:,}")
            is_header = row.number <= self._header_number or _same_cells(row.cells, self.header)
            if not is_header and any(map(str.strip, row.cells)):
                yield Row(row.number, row.cells + [""] * (len(self.header) - len(row.cells)))

    def count(self) -> int:
        """About how many rows there are, for showing progress."""
        if self.is_workbook:
            with self._opener() as file:
                stated = _workbook(file)[self._part].max_row
            if stated and stated > self._header_number:
                return stated - self._header_number
        return ilen(self.rows())

    def _top_rows(self, part: str) -> list[Row]:
        rows = []
        try:
            for row in islice(self._all_rows(part, strict=False), HEADER_WITHIN):
                rows.append(row)
        except WrongEncoding:
            raise
        except BadSheet:  # with the right delimiter it may read well, and if not, `rows` will say so
            pass
        return [row for row in rows if any(map(str.strip, row.cells))]

    def _all_rows(self, part: str, strict: bool) -> Iterator[Row]:
        with self._opener() as file:
            lines = _workbook_rows(file, part) if self.is_workbook else self._text_rows(file, part, strict)
            for number, cells in enumerate(lines, start=1):
                yield Row(number, cells)

    def _worksheets(self) -> list[str]:
        with self._opener() as file:
            return [sheet.title for sheet in _workbook(file).worksheets if sheet.sheet_state == "visible"]

    def _text_rows(self, file: IO[bytes], delimiter: str, strict: bool) -> Iterator[list[str]]:
        number = 1
        try:
            encoding = "utf-8-sig" if re.fullmatch("utf.?8", self._encoding, re.I) else self._encoding
            text = io.TextIOWrapper(file, encoding)
            for cells in csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict):
                if "\0" in "".join(cells):
                    raise UnicodeError
                yield [unguard(cell) for cell in cells]
                number += 1
        except LookupError:
            raise WrongEncoding(_("There is no encoding called “%s”.") % self._encoding) from None
        except UnicodeError:
            raise WrongEncoding(_("It is not %s text.") % self._encoding.upper()) from None
        except csv.Error as error:
            message = _("Row %(number)d cannot be read; look for a stray quotation mark (%(error)s).")
            raise BadSheet(message % {"number": number, "error": error}) from None


def _likeness_to_header(row: Row) -> tuple[bool, int, int]:
    filled = sum(bool(cell.strip()) for cell in row.cells)
    return filled > 1, len(recognized(row.cells[:MAX_COLUMNS])), filled


def _same_cells(cells: list[str], header: list[str]) -> bool:
    return len(cells) == len(header) and all(a.strip() == b for a, b in zip(cells, header, strict=True))


def _workbook(file: IO[bytes]) -> Any:
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > 2 * MAX_BYTES:
            raise BadSheet(_("It is too large: the limit is %d GB, unpacked.") % (2 * MAX_BYTES // 2**30))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it passes over
            return load_workbook(file, read_only=True, data_only=True, keep_links=False)
    except BadSheet:
        raise
    except Exception as error:
        raise BadSheet(
            _("It is not an XLSX workbook, or it is damaged. Save it as XLSX or as CSV.")
        ) from error


def _workbook_rows(file: IO[bytes], name: str) -> Iterator[list[str]]:
    worksheet = _workbook(file)[name]
    worksheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    try:
        for cells in worksheet.iter_rows(max_col=None):
            texts = [_as_shown(cell) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            yield texts
    except Exception as error:
        raise BadSheet(_("The workbook is damaged (%s).") % error) from error


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "")
    if isinstance(value, datetime.datetime):
        if "d" not in cell.number_format.lower():  # Excel turns "June 1923" into the first of that month
            return f"{value:%Y-%m}"
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    # Accession numbers such as 00123 and 79.20 keep their zeros only in the cell's format.
    if zeros := re.fullmatch(r"0+(?:\.(0+))?", cell.number_format):
        shown = f"{value:0{len(zeros[0])}.{len(zeros[1] or '')}f}"
        if float(shown) == value:
            return shown
    return f"{value:.15g}"
