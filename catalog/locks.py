"""Locks that hold across every process and machine of a library, and that die with their holder."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

__all__ = ["Timeout", "library_lock"]


@contextmanager
def library_lock(name: str, wait: bool = True) -> Iterator[None]:
    """Unless told to wait, raises Timeout if another has the lock."""
    if connection.vendor == "sqlite":  # which is on one machine
        with FileLock(settings.CBIRD_HOME / "locks" / f"{name}.lock", blocking=wait):
            yield
        return
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    # On a connection of its own, so that the holder's transactions and reconnections do not touch it.
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        cursor.execute(f"SELECT {'pg_advisory_lock' if wait else 'pg_try_advisory_lock'}(%s)", [key])
        if cursor.fetchone()[0] is False:
            raise Timeout(name)
        try:
            yield
        finally:
            # Closing alone would free it only a moment later, when the server notices.
            if holder.is_usable():
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
