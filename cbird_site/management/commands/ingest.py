import os
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from catalog.errors import BadSheet
from cbird_site.console import LibraryCommand, progress_bars

if TYPE_CHECKING:
    from catalog.ingest.batch import Tally
    from cbird_site.work import Progress


class Command(LibraryCommand):
    help = "Add pictures and videos, and return when they are searchable."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a file, or a folder to walk")
        parser.add_argument(
            "--collection", metavar="NAME", help="put them in this collection, made if need be"
        )
        parser.add_argument(
            "--review", action="store_true", help="hold them for a librarian instead of publishing"
        )
        parser.add_argument(
            "--metadata",
            type=Path,
            metavar="FILE",
            help="a CSV or XLSX sheet of their records; with no PATH, of items in the library "
            "(default: a metadata.csv or metadata.xlsx in the folder)",
        )
        parser.add_argument(
            "--encoding", default="", help="the CSV file's encoding, such as windows-1252 (default: UTF-8)"
        )
        self.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from catalog.curation.edits import checked_names
        from catalog.ingest.batch import ingest_paths
        from catalog.models import State
        from catalog.sheets.unattended import read_through
        from cbird_site.work import catch_up

        if not (options["paths"] or options["metadata"]):
            raise CommandError("Name a PATH to add, or a sheet with --metadata.", returncode=2)
        try:
            names = checked_names("collection", [options["collection"] or ""])
        except ValidationError as error:
            raise CommandError(f"--collection: {error.messages[0]}", returncode=2) from None
        if options["metadata"]:
            try:
                read_through(options["metadata"], options["encoding"])
            except BadSheet as error:
                raise CommandError(_refusal(options["metadata"], error) + " Nothing was added.") from error
        with progress_bars() as progress:
            tally = ingest_paths(
                options["paths"],
                collection_name=names[0] if names else None,
                state=State.REVIEW if options["review"] else State.PUBLISHED,
                workers=options["workers"],
                progress=lambda done, total: progress("Reading", done, total),
                failed=lambda location, cause: self.problem(f"Could not read {location}: {cause}"),
            )
            reports, refusals = self._apply_sheets(tally, options, progress)
            catch_up(options["workers"], progress)
        problems = refusals + _problems(tally)
        for sentence in problems:
            self.problem(sentence)
        self.stdout.write("\n".join([str(tally), *reports] if options["paths"] else reports))
        if count := tally.failed + len(problems):
            raise CommandError(f"{count} of the files could not be used in full.")

    def _apply_sheets(
        self, tally: "Tally", options: dict[str, Any], progress: "Progress"
    ) -> tuple[list[str], list[str]]:
        """A line for each sheet that was applied, and one for each that was refused."""
        from catalog.sheets.unattended import apply_sheet, sheets_beside

        named = options["metadata"]
        roots = [Path(os.path.abspath(path)) for path in options["paths"] if path.is_dir()]  # noqa: PTH100
        sheets = [(named, tally.originals if options["paths"] else None)] if named else []
        reports, refusals = [], []
        for path, originals in sheets or sheets_beside(tally.folders, roots):
            try:
                report = apply_sheet(
                    path,
                    options["encoding"],
                    originals,
                    keep_state=options["review"],
                    progress=lambda batch: progress("Records", batch.done, batch.total),
                )
            except (BadSheet, OSError) as error:
                refusals.append(_refusal(path, error))
                continue
            if named:
                for note in report.notes:
                    self.problem(note)
                if report.left_out and not (report.changed or report.unchanged):
                    refusals.append(f"Could not use {path}: none of its rows names one of the items.")
            if named or report.changed:
                reports.append(f"{path}: {report}")
        return reports, refusals


def _refusal(path: Path, error: Exception) -> str:
    from catalog.sheets.reading import WrongEncoding

    advice = " Save it as “CSV UTF-8”, or name its encoding, as in --encoding windows-1252."
    return f"Could not use {path}: {error}{advice if isinstance(error, WrongEncoding) else ''}"


def _problems(tally: "Tally") -> list[str]:
    from catalog.video.problems import video_problems
    from features.pending import set_aside

    originals = tally.originals
    undescribed = (each for each in set_aside() if each.still.item.original_id in originals)
    return [
        *(f"Could not describe {attempt.still.item.name}: {attempt.cause}" for attempt in undescribed),
        *video_problems(originals),
    ]
