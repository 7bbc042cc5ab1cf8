"""The folder that a library lives in."""

import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def secret_key(home: Path) -> str:
    """The library's secret key. The first call creates the folder, for its owner alone, and the key."""
    path = home / "secret-key"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "setup.lock"):
            if not (path.exists() and path.stat().st_size):
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text()
    except OSError as error:
        raise ImproperlyConfigured(f"CBIRD_HOME ({home}) cannot be used: {error.strerror}.") from error


def migrate() -> None:
    """Bring the database up to date. Commands that start together take turns."""
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from catalog.locks import library_lock

    with library_lock("migration"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
