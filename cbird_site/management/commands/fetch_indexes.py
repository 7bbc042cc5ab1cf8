import time
from argparse import ArgumentParser
from typing import Any

from cbird_site.console import LibraryCommand

PAUSE_SECONDS = 3


class Command(LibraryCommand):
    help = "Copy the indexes from shared storage to this machine. `serve` does this by itself."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--follow", action="store_true", help="and go on doing so")

    def handle(self, *args: Any, follow: bool, **options: Any) -> None:
        from search.indexes.upkeep import fetch_indexes

        fetch_indexes()
        while follow:
            time.sleep(PAUSE_SECONDS)
            fetch_indexes()
