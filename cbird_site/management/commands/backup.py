from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import DatabaseError

from catalog.errors import Refusal
from cbird_site.console import LibraryCommand, progress_bars


class Command(LibraryCommand):
    help = "Make a consistent copy of the library, which may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        from cbird_site.preservation.backup import back_up

        try:
            with progress_bars() as progress:
                copy = back_up(folder, progress)
        except Refusal as error:
            raise CommandError(error) from None
        except (OSError, DatabaseError) as error:
            raise CommandError(f"The backup in {folder} could not be finished: {error}") from None
        self.stdout.write(f"Backed up to {folder}. Items: {copy.items:,}. Size: {copy.size / 1e6:,.1f} MB.")
        for fault in copy.faults:
            self.problem(fault)
        if copy.faults:
            raise CommandError("The library has faults, and so has this copy. Run `cbird verify`.")
