from typing import Any

from cbird_site import programs
from cbird_site.console import LibraryCommand
from cbird_site.supervisor import Supervisor
from cbird_site.tasks import install_schedules


class Command(LibraryCommand):
    help = "Start the workers alone, on a machine that serves no pages. Ctrl-C stops them."

    def handle(self, *args: Any, **options: Any) -> None:
        install_schedules()
        with Supervisor() as supervisor:
            supervisor.start(*programs.workers())
            supervisor.watch()
