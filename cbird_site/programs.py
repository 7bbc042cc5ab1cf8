"""The programs that make up a running library."""

import socket

from django.conf import settings

from catalog.imports import importable
from cbird_site.supervisor import Program

# Visitors come before background work.
BACKGROUND = 10


def command(name: str, *arguments: str, service: bool = True, **environment: str) -> Program:
    """One of `cbird`'s own commands, in the background."""
    return Program(
        name, ["cbird_site", *arguments], importable() | environment, service=service, niceness=BACKGROUND
    )


def web_server(listener: socket.socket, scratch: str) -> Program:
    arguments = ["gunicorn", "--config=python:cbird_site.gunicorn", f"--bind=fd://{listener.fileno()}"]
    environment = importable() | {"PROMETHEUS_MULTIPROC_DIR": scratch}
    return Program("web server", arguments, environment, files=[listener.fileno()], vital=True)


def workers() -> list[Program]:
    return [
        command("worker", "qcluster"),
        command("crawl worker", "qcluster", Q_CLUSTER_NAME="crawls"),
    ]


def index_followers() -> list[Program]:
    """What keeps a machine's copy of the indexes fresh, where they are shared."""
    return [command("index follower", "fetch_indexes", "--follow")] if settings.CBIRD_BUCKET else []
