"""Importing a spreadsheet with nobody to map its columns: the one named in a shell, or one found in a folder."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from more_itertools import chunked, consume

from catalog.curation import batches
from catalog.errors import BadSheet
from catalog.ingest.folders import printable
from catalog.models import Item
from catalog.models.changes import BATCH
from catalog.models.curation import Batch, Step
from catalog.sheets import importing
from catalog.sheets.columns import Layout
from catalog.sheets.reading import Sheet

FOUND_NAMES = ("metadata.csv", "metadata.xlsx")
LISTED_ROWS = 20


@dataclass(frozen=True)
class Report:
    changed: int
    unchanged: int
    left_out: int
    notes: list[str]

    def __str__(self) -> str:
        return f"{self.changed:,} changed, {self.unchanged:,} unchanged, {self.left_out:,} left out."


def read_through(path: Path, encoding: str) -> None:
    """Raise BadSheet for a sheet that could not be used on any library."""
    try:
        _layout(Sheet(lambda: path.open("rb"), encoding))
    except OSError as error:
        raise BadSheet(f"It cannot be opened ({error.strerror}).") from error


def sheets_beside(
    folders: Mapping[Path, set[int]], roots: Collection[Path]
) -> Iterator[tuple[Path, set[int]]]:
    """Each sheet in or below the roots, outermost first, with the originals below it that nobody has edited.

    `folders` has the originals of each folder. Asking what is unedited, not what is new, outlasts a kill.
    """
    below: dict[Path, set[int]] = {}
    for folder, originals in folders.items():
        for above in (folder, *folder.parents):
            if any(above.is_relative_to(root) for root in roots):
                below.setdefault(above, set()).update(originals)
    sheets = [path for folder in sorted(below) for path in sorted(folder.iterdir()) if _is_found(path)]
    # All are settled before the first is applied, so that an inner sheet can add to an outer one.
    yield from [(path, fresh) for path in sheets if (fresh := _unedited(below[path.parent]))]


def apply_sheet(
    path: Path, encoding: str, originals: set[int] | None, keep_state: bool, progress: batches.Progress
) -> Report:
    """Apply it to these originals, or to the whole library. If it raises BadSheet, nothing has changed.

    A sheet that was refused stays at the desk, where a librarian can map its columns and name its encoding.
    """
    with path.open("rb") as file:
        batch = importing.receive(file, printable(path.absolute()), None, encoding)
    Batch.objects.filter(title=batch.title, who="", stage=Batch.Stage.DRAFT, pk__lt=batch.pk).delete()
    batch.arguments["folder"] = printable(path.absolute().parent)
    if originals is not None:
        batch.arguments["originals"] = sorted(originals)
    try:
        report = _checked(batch, keep_state, progress)
    except BadSheet as error:
        batch.stage, batch.cause = Batch.Stage.DRAFT, str(error)
        batch.save()
        raise
    if report.changed:
        _run(batch, Batch.Stage.APPLYING, progress)
    else:
        batch.delete()
    return report


def _layout(sheet: Sheet) -> Layout:
    consume(sheet.rows())  # a wrong encoding may show only in the last row
    return Layout(**importing.usual_layout(sheet))


def _checked(batch: Batch, keep_state: bool, progress: batches.Progress) -> Report:
    layout = _layout(importing.sheet_of(batch))
    if keep_state:
        layout.columns.pop("state", None)
    importing.prepare(batch, layout)
    _run(batch, Batch.Stage.CHECKING, progress)
    if errors := _rows(batch, Step.Verdict.ERROR):
        raise BadSheet("\n".join(["Nothing in it was applied, because of these rows:", *errors]))
    unchanged, left_out = (
        batch.steps.filter(verdict=verdict).count() for verdict in (Step.Verdict.SAME, Step.Verdict.UNMATCHED)
    )
    return Report(batch.total, unchanged, left_out, _rows(batch, Step.Verdict.UNMATCHED))


def _run(batch: Batch, stage: str, progress: batches.Progress) -> None:
    batch.stage, batch.done = stage, 0
    batch.save()
    batches.run(batch, progress)
    if batch.stage in (Batch.Stage.FAILED, Batch.Stage.STOPPED):
        raise BadSheet(batch.cause or "A librarian stopped it, so nothing in it was applied.")


def _rows(batch: Batch, verdict: str) -> list[str]:
    steps = batch.steps.filter(verdict=verdict).order_by("row")
    lines = [f"Row {step.row} ({step.label}): {step.message}" for step in steps[:LISTED_ROWS]]
    more = steps.count() - len(lines)
    return [*lines, f"… and {more:,} more."] if more else lines


def _is_found(path: Path) -> bool:
    return path.name.lower() in FOUND_NAMES and path.is_file()


def _unedited(originals: set[int]) -> set[int]:
    edited = Item.objects.filter(revisions__isnull=False).values_list("original", flat=True)
    return originals.difference(*(edited.filter(original__in=some) for some in chunked(originals, BATCH)))
