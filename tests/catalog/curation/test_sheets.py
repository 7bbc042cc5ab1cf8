import csv
import datetime
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from catalog.curation import batches, operations
from catalog.curation.writing import read_values
from catalog.errors import BadSheet
from catalog.models import Batch, Collection, Item, Revision, State
from catalog.sheets import exporting
from catalog.sheets.cells import guard, join_list, split_list, unguard
from catalog.sheets.exporting import as_csv, as_xlsx
from catalog.sheets.reading import Sheet, WrongEncoding
from catalog.sheets.unattended import apply_sheet
from tests.library import encoded, plain

TABLE = [
    ["file", "title", "creator", "description"],
    ["a.png", "Café; terrace", "Gogh, Vincent van", 'One line\nand "another"'],
    ["b.png", "Mill", "", ""],
]


def text_of(table, delimiter=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(table)
    return text.getvalue()


def workbook_of(*tables):
    book, file = Workbook(), io.BytesIO()
    for table in tables:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(content, encoding=""):
    sheet = Sheet(lambda: io.BytesIO(content if isinstance(content, bytes) else content.encode()), encoding)
    return [[text.lower() for text in sheet.header], *(row.cells for row in sheet.rows())]


def apply(library, content, progress=lambda batch: None):
    path = library.folder / "sheet"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return apply_sheet(path, "", None, keep_state=False, progress=progress)


def titles():
    return list(Item.objects.order_by("pk").values_list("title", flat=True))


SAVED = {
    "semicolons": text_of(TABLE, ";"),
    "tabs": text_of(TABLE, "\t"),
    "byte-order mark": "\ufeff" + text_of(TABLE),
    "windows": text_of(TABLE).replace("\n", "\r\n"),
    "capitals": text_of([[name.upper() for name in TABLE[0]], *TABLE[1:]]),
    "title above": text_of([["Paintings, by title", "", "", ""], [], *TABLE], ";"),
    "empty rows": text_of([TABLE[0], [], TABLE[1], [""] * 4, TABLE[2], []]),
    "separator line": "sep=;\n" + text_of(TABLE, ";"),
    "workbook": workbook_of([["Read me first"]], [["Paintings"], [], *TABLE]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(how):
    assert read(SAVED[how]) == TABLE


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "mac-roman"])
def test_another_encoding_is_refused_until_it_is_named(encoding):
    content = text_of(TABLE).encode(encoding)
    with pytest.raises(WrongEncoding, match="not UTF-8"):
        read(content)
    assert read(content, encoding) == TABLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0....", "old or password-protected"),
        (b'file,title\na.png,"Open\nb.png,Mill\n', "Row 2 cannot be read"),
    ],
)
def test_an_unusable_file_names_its_cause(content, cause):
    with pytest.raises(BadSheet, match=cause):
        read(content)


def test_workbook_cells_are_read_as_excel_shows_them():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["identifier", "date", "title", "source"])
    book.active.append([123, datetime.datetime(1923, 6, 18), 1984.0, 79.2])
    book.active["A2"].number_format, book.active["D2"].number_format = "00000", "0.00"
    book.save(file)
    assert read(file.getvalue())[1] == ["00123", "1923-06-18", "1984", "79.20"]


@given(st.lists(st.text("ab ;,|\\='", min_size=1).map(str.strip).filter(bool)))
def test_lists_and_formulas_survive_a_cell(texts):
    cell = guard(join_list(texts))
    assert not cell.startswith("=")
    assert split_list(unguard(cell)) == texts


def test_rows_match_by_name_stem_path_or_identifier(library):
    for name in ("1.png", "Two2.PNG", "1979.486.1.png"):
        library.add(name=name)
    library.add(identifier="X-4")
    rows = [["C:\\scans\\1.png", "", "A"], ["two2", "", "B"], ["", "1979.486.1", "C"], ["", "X-4", "D"]]
    report = apply(library, text_of([["File Name", "Accession No.", "dc:title"], *rows, ["9.png", "", "E"]]))
    assert titles() == list("ABCD")
    assert report.notes == ["Row 6 (9.png): No item has this file name or identifier."]


def test_errors_are_listed_by_row_and_nothing_is_applied(library):
    for _ in range(3):
        library.add()
    rows = ["1.png,A,", "2.png,B,gone", "1.png,Other,", "3.png,C,,stray"]
    with pytest.raises(BadSheet) as caught:
        apply(library, "\n".join(["file,title,publication state", *rows]))
    lines = str(caught.value).splitlines()[1:]
    assert [line.split(":")[0] for line in lines] == ["Row 3 (2.png)", "Row 4 (1.png)", "Row 5 (3.png)"]
    assert titles() == [""] * 3


def test_an_import_that_meets_a_new_edit_is_rolled_back(library, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 1)
    _, second = library.add(title="A"), library.add(title="B")

    def meddle(batch):
        if batch.stage == Batch.Stage.APPLYING:
            assert titles() == ["New A", "B"]
            operations.edit_item(second, {"title": "Mine"}, None)

    with pytest.raises(BadSheet, match=r"Row 3 .* changed the title"):
        apply(library, "file,title\n1.png,New A\n2.png,New B", meddle)
    assert titles() == ["A", "Mine"]
    assert Revision.objects.count() == 1


@pytest.mark.parametrize("stage", Batch.STOPPABLE)
def test_an_import_that_is_stopped_changes_nothing(library, monkeypatch, stage):
    monkeypatch.setattr(batches, "BATCH", 1)
    library.add(title="A"), library.add(title="B")
    with pytest.raises(BadSheet, match="stopped it"):
        apply(
            library,
            "file,title\n1.png,X\n2.png,Y",
            lambda batch: batch.stage == stage and batches.stop(batch),
        )
    assert (titles(), Revision.objects.count()) == (["A", "B"], 0)


def exported(kind):
    return b"".join({"csv": as_csv, "xlsx": as_xlsx}[kind](sorted(Item.objects.values_list("pk", flat=True))))


def test_a_workbook_is_sent_before_its_later_rows_are_read(library, monkeypatch):
    monkeypatch.setattr(exporting, "BATCH", 2)
    items = [library.add(title="Early") for _ in range(5)]
    stream = as_xlsx([item.pk for item in items])
    first = next(stream)
    operations.edit_item(items[-1], {"title": "Late"}, None)
    sheet = load_workbook(io.BytesIO(first + b"".join(stream))).active
    assert first.startswith(b"PK")
    assert [cell.value for cell in sheet["B"]] == ["title", *["Early"] * 4, "Late"]
    assert (sheet["B6"].number_format, sheet.freeze_panes) == ("@", "B2")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_export_imports_unchanged_and_restores_records(library, kind):
    item = library.add(
        title="=SUM(A1)",
        creator="'=quoted",
        date="-500",
        identifier="007",
        description="Two\nlines <b>& 東京",
        rights="CC0",
        keywords=["a; b", "c, d", "@e"],
        collection=Collection.objects.create(name="Maps,  old"),
    )
    library.add(name=item.name, state=State.REVIEW)
    before, content = read_values([each.pk for each in Item.objects.all()]), exported(kind)
    if kind == "csv":
        assert '"\'=SUM(A1)"' in content.decode()
    else:
        cell = load_workbook(io.BytesIO(content)).active["B2"]
        assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    report = apply(library, content)
    assert (report.changed, report.unchanged) == (0, 2)
    operations.edit_item(item, {"title": "", "coverage": "Here", "keywords": ["z"], "collections": []}, None)
    assert apply(library, content).changed == 1
    assert read_values(list(before)) == before


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "scans" / "inner").mkdir(parents=True)
    for name, color in (("1.png", "red"), ("inner/1.png", "blue")):
        (tmp_path / "scans" / name).write_bytes(encoded(plain(color)))
    return tmp_path / "scans"


def test_sheets_in_a_folder_are_applied_to_its_unedited_items(library, cbird, folder):
    (folder / "metadata.csv").write_text("file,title\n1.png,Outer")
    (folder / "inner" / "Metadata.CSV").write_text("file,title\n1.png,Inner")
    assert cbird("ingest", folder, "--workers", 1).returncode == 0
    assert titles() == ["Outer", "Inner"]
    operations.edit_item(Item.objects.get(title="Outer"), {"title": "Mine"}, None)
    assert cbird("ingest", folder).returncode == 0
    assert titles() == ["Mine", "Inner"]


def test_a_named_sheet_is_checked_before_anything_is_added(library, cbird, folder, tmp_path):
    (sheet := tmp_path / "records.csv").write_text("file;title\ninner/1.png;Café", "windows-1252")
    refused = cbird("ingest", folder, "--metadata", sheet)
    assert (refused.returncode, titles()) == (1, [])
    assert "not UTF-8" in refused.stderr
    assert "--encoding" in refused.stderr
    assert (
        cbird("ingest", folder, "--metadata", sheet, "--encoding", "cp1252", "--workers", 1).returncode == 0
    )
    assert titles() == ["", "Café"]
