from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from cbird_site.console import LibraryCommand, progress_bars


class Command(LibraryCommand):
    help = "Check files, rows and indexes against each other. Exits 1 on a difference."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repair", action="store_true", help="make again whatever is derived and faulty")
        self.add_workers_argument(parser)

    def handle(self, *args: Any, repair: bool, workers: int, **options: Any) -> None:
        from cbird_site.preservation.audit import verify

        with progress_bars() as progress:
            report = verify(workers, repair, progress)
        for line in report.lines():
            self.stdout.write(line)
        if count := len(report.remaining):
            can_repair = not repair and any(finding.repair for finding in report.remaining)
            advice = " Try `cbird verify --repair`." if can_repair else ""
            raise CommandError(f"{count:,} {'difference' if count == 1 else 'differences'}.{advice}")
        self.stdout.write(f"Files, rows and indexes agree. Originals checked: {report.originals:,}.")
