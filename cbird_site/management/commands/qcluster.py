from typing import Any

from cbird_site.console import LibraryCommand


class Command(LibraryCommand):
    help = "Run the workers of one queue, unsupervised. `serve` and `worker` do this by themselves."

    def handle(self, *args: Any, **options: Any) -> None:
        from cbird_site.cluster import run_cluster

        run_cluster()
