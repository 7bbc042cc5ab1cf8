from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from catalog.errors import Refusal
from cbird_site.console import LibraryCommand, progress_bars


class Command(LibraryCommand):
    help = "Make the library in CBIRD_HOME what it was when a backup was made."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a folder that `cbird backup` wrote")
        parser.add_argument("--replace", action="store_true", help="replace the library that is there")
        parser.add_argument(
            "--skip-damaged", action="store_true", help="leave out files that fail their checksums"
        )

    def handle(self, *args: Any, folder: Path, replace: bool, skip_damaged: bool, **options: Any) -> None:
        from catalog.models import Item
        from cbird_site.preservation.restore import restore
        from cbird_site.work import catch_up

        try:
            with progress_bars() as progress:
                damaged, replaced = restore(folder, replace, skip_damaged, progress)
                catch_up(settings.CBIRD_WORKERS, progress)
        except Refusal as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"The restore could not be finished: {error}") from None
        self.stdout.write(f"Restored to {settings.CBIRD_HOME}. Items: {Item.objects.count():,}.")
        if replaced:
            self.stdout.write(f"The database that was there is now {replaced}.")
        for name in damaged:
            self.problem(f"Left out {name}")
        if damaged:
            raise CommandError("Some files were left out. Run `cbird verify --repair`.")
