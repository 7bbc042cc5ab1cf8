"""An XLSX file of text cells, as a stream.

openpyxl gives no byte before the last row, and is slow to write each. So it makes the empty workbook alone.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import count
from string import ascii_uppercase
from xml.sax.saxutils import escape

_WORKSHEET = "xl/worksheets/sheet1.xml"
_WIDE_COLUMNS = "ABCE"


class _Outbox(io.RawIOBase):
    """It cannot seek, so `zipfile` writes nothing that it would have to come back to."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, content: bytes) -> int:  # type: ignore[override]
        self._written += content
        return len(content)

    def take(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)


def stream_workbook(blocks: Iterable[list[list[str]]], width: int) -> Iterator[bytes]:
    """The bytes of each block of rows, as it comes. There may be up to 26 columns."""
    parts, outbox, numbers = _empty_workbook(width), _Outbox(), count(1)
    head, tail = parts.pop(_WORKSHEET).split(b"</sheetData>")
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
        with archive.open(_WORKSHEET, "w") as worksheet:
            worksheet.write(head)
            for rows in blocks:
                worksheet.write("".join(_row(next(numbers), cells) for cells in rows).encode())
                yield outbox.take()
            worksheet.write(b"</sheetData>" + tail)
    yield outbox.take()


def _empty_workbook(width: int) -> dict[str, bytes]:
    from openpyxl import Workbook

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Items")
    sheet.freeze_panes = "B2"
    for letter in ascii_uppercase[:width]:
        column = sheet.column_dimensions[letter]
        column.width = 36 if letter in _WIDE_COLUMNS else 13
        column.number_format = "@"  # style 1, in which "1-2" does not become the first of February
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _row(number: int, texts: list[str]) -> str:
    cells = (
        f'<c r="{letter}{number}" s="1" t="inlineStr"><is><t xml:space="preserve">{escape(text)}</t></is></c>'
        for letter, text in zip(ascii_uppercase, texts, strict=False)
        if text
    )
    return f'<row r="{number}">{"".join(cells)}</row>'
