"""Django's PostgreSQL backend, with transactions that take turns as they do on SQLite.

The change log and the feature rows are read as "everything above the last id seen", which is right only if
ids are committed in order. Transactions here are short, and readers never wait for them.
"""

from typing import Any

from django.db.backends.postgresql import base

_WRITERS = 0x4342_4952_44  # "CBIRD"


class DatabaseWrapper(base.DatabaseWrapper):
    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        super().set_autocommit(autocommit, *args, **kwargs)
        if not autocommit:
            with self.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITERS])
