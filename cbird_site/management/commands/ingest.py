from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from cbird_site.console import LibraryCommand, progress_bars


class Command(LibraryCommand):
    help = "Add pictures and videos, and return when they are searchable."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder to walk")
        parser.add_argument(
            "--collection", metavar="NAME", help="put them in this collection, made if need be"
        )
        parser.add_argument(
            "--review", action="store_true", help="hold them for a librarian instead of publishing"
        )
        self.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from catalog.ingest.batch import ingest_paths
        from catalog.models import State
        from cbird_site.work import catch_up
        from features.pending import set_aside

        with progress_bars() as progress:
            tally = ingest_paths(
                options["paths"],
                collection_name=options["collection"],
                state=State.REVIEW if options["review"] else State.PUBLISHED,
                workers=options["workers"],
                progress=lambda done, total: progress("Reading", done, total),
                failed=lambda location, cause: self.problem(f"Could not read {location}: {cause}"),
            )
            catch_up(options["workers"], progress)
        undescribed = [each for each in set_aside() if each.still.item.original_id in tally.originals]
        for attempt in undescribed:
            self.problem(f"Could not describe {attempt.still.item.name}: {attempt.cause}")
        self.stdout.write(str(tally))
        if tally.failed or undescribed:
            raise CommandError(f"{tally.failed + len(undescribed)} of the files could not be used.")
