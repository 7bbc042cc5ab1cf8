import ipaddress
import os
import socket
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError

from cbird_site import programs
from cbird_site.console import LibraryCommand
from cbird_site.supervisor import Supervisor
from cbird_site.tasks import install_schedules
from features.learned import client as models


class Command(LibraryCommand):
    help = "Start the web server and the workers. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, metavar="FOLDER", help="ingest this in the background"
        )
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
        )
        parser.add_argument(
            "--demo", action="store_true", help="load the sample pictures into an empty library"
        )
        parser.add_argument(
            "--no-workers", action="store_true", help="leave the work to `cbird worker` elsewhere"
        )

    def handle(
        self, *args: Any, folder: Path | None, port: int, host: str, demo: bool, **options: Any
    ) -> None:
        if folder and not folder.exists():
            raise CommandError(f"There is no folder {folder}.")
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        everywhere = ipaddress.ip_address(address).is_unspecified
        name = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
        os.environ.setdefault("CBIRD_ALLOWED_HOSTS", "*" if everywhere else name)

        from cbird_site.samples import load_samples
        from cbird_site.welcome import welcome_path

        models.start()  # it loads meanwhile, and ends with this process
        if demo and not folder:
            load_samples(settings.CBIRD_WORKERS)
        install_schedules()
        if settings.CBIRD_BUCKET:
            call_command("fetch_indexes")
        with tempfile.TemporaryDirectory(prefix="cbird-metrics-") as scratch, Supervisor() as supervisor:
            supervisor.start(programs.web_server(listener, scratch), *programs.index_followers())
            if not options["no_workers"]:
                supervisor.start(*programs.workers())
            if folder:
                supervisor.start(programs.command("ingest", "ingest", "--", str(folder), service=False))
            origin = _public_origin() or f"http://{name}:{port}"
            self.stdout.write(f"C-BIRD is at {origin}/ (library: {settings.CBIRD_HOME})")
            if link := welcome_path():
                self.stdout.write(f"To create the first librarian, open {origin}{link}")
            self.stdout.flush()
            supervisor.watch()


def _public_origin() -> str | None:
    """Behind a proxy, the server's own address only redirects to HTTPS, which it does not speak."""
    names = (name.lstrip(".") for name in settings.CBIRD_PUBLIC_HOSTS if name != "*")
    return next((f"https://{name}" for name in names), None) if settings.CBIRD_PROXIES else None


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
        # Connections inherit this. One made before gunicorn sets it would wait 40 ms for every answer.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}. Try another --port or --host."
        ) from error
