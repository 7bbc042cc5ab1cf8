"""The `cbird` command: Django's management commands, on a library that is ready for them."""

import atexit
import gc
import os
import sys
from importlib import metadata

from catalog.garbage import lasting
from catalog.imports import without

# Work is spread over processes, so each keeps to one thread; that also makes them safe to fork.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
NEED_NO_TABLES = {
    "help",
    "check",
    "makemigrations",
    "migrate",
    "showmigrations",
    "restore",
}
COMMANDS = ("serve", "ingest", "crawl", "search", "verify", "backup", "restore", "worker")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cbird_site.settings")
    for variable in THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    from catalog.outages import outage_behind
    from cbird_site.home import migrate

    arguments = sys.argv[1:]
    try:
        set_up(next(iter(arguments), ""))
        if arguments in ([], ["-h"], ["--help"]):
            return print(_overview())
        if arguments in (["--version"], ["version"]):
            return print(f"cbird {metadata.version('cbird')}")
        if arguments[0] not in NEED_NO_TABLES and {"-h", "--help"}.isdisjoint(arguments):
            migrate()
        execute_from_command_line(["cbird", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"cbird: {error}")
    except Exception as error:
        if outage := outage_behind(error):
            from cbird_site.outages import leave

            leave(outage, error)
        if not isinstance(error, DatabaseError):
            raise
        sys.exit(
            f"cbird: the library's database cannot be used ({error}). If it is damaged, restore a backup."
        )
    except KeyboardInterrupt:
        sys.exit(130)


def set_up(command: str = "") -> None:
    """Start Django for a command. Those that are in a hurry go without what django-q2 loads for its workers."""
    unneeded = ("prometheus_client", "psutil") if command in ("search", "crawl") else ()
    with lasting(), without(*unneeded):
        import multiprocessing

        import django

        # django-q2 forks, but makes its queues in the default way, which on macOS and from Python 3.14 on starts
        # a further process in every command.
        multiprocessing.set_start_method("fork", force=True)
        django.setup()
    atexit.register(gc.freeze)  # there is no point in collecting on the way out
    if command == "search":  # which is mostly start-up
        gc.disable()


def _overview() -> str:
    from django.conf import settings
    from django.core.management import load_command_class

    commands = "\n".join(f"  {name:<9}{load_command_class('cbird_site', name).help}" for name in COMMANDS)
    return (
        f"usage: cbird COMMAND …\n\n{commands}\n\n"
        "`cbird COMMAND --help` tells more, and `cbird help` lists Django's own commands too.\n"
        f"The library is in {settings.CBIRD_HOME}. CBIRD_HOME names another."
    )
