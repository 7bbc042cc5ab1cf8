"""A library's rows in one SQLite file, whichever database they come from or go to."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.backends.sqlite3.base import DatabaseWrapper as SqliteDatabase
from django.db.migrations.executor import MigrationExecutor
from more_itertools import chunked

from catalog.errors import Refusal

ROWS_AT_ONCE = 200


def take(path: Path) -> None:
    """Write the rows as they are at one moment to a new file. Writers do not wait for it."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
        return
    with opened(path) as snapshot, _registered(connection.copy("moment")) as live:
        bring_up_to_date(snapshot)
        with live.cursor() as cursor:  # a transaction of Django's would take the writers' lock
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        copy_rows(live, snapshot)


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {}}
    with _registered(SqliteDatabase({**connection.settings_dict, **options}, "snapshot")) as snapshot:
        yield snapshot


def bring_up_to_date(snapshot: Database) -> None:
    """Raises Refusal if it is of a later version than this program."""
    executor = MigrationExecutor(snapshot)
    loader = executor.loader
    known = {
        *loader.disk_migrations,
        *(old for each in loader.replacements.values() for old in each.replaces),
    }
    if any(key[0] in loader.migrated_apps and key not in known for key in loader.applied_migrations):
        raise Refusal("The backup was made by a later version of C-BIRD. Upgrade first.")
    # Migrations of data ask for the default database, and must not get the live one.
    live, connections["default"] = connections["default"], snapshot
    try:
        executor.migrate(loader.graph.leaf_nodes())
    finally:
        connections["default"] = live


def copy_rows(source: Database, target: Database) -> None:
    """Replace all rows of `target`, in one transaction. No signal is sent, and no id or time changes."""
    kinds = [kind for kind in apps.get_models(include_auto_created=True) if not kind._meta.proxy]
    tables, quote = [kind._meta.db_table for kind in kinds], target.ops.quote_name
    with transaction.atomic(target.alias), target.cursor() as cursor:
        for statement in target.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for kind, table in zip(kinds, tables, strict=True):
            fields = kind._meta.concrete_fields
            columns = ", ".join(quote(str(field.column)) for field in fields)
            insert = f"INSERT INTO {quote(table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            rows = (
                kind._base_manager.using(source.alias)
                .order_by()
                .values_list(*(each.attname for each in fields))
            )
            for some in chunked(rows.iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
                prepared = [
                    [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
                    for row in some
                ]
                cursor.executemany(insert, prepared)
            # The ids of deleted rows must not come again: tombstones, harvesters and indexes still hold them.
            if isinstance(kind._meta.pk, models.AutoField) and (last := _last_id(source, table)):
                _set_last_id(target, table, last)


def _last_id(database: Database, table: str) -> int | None:
    sql = {
        "sqlite": "SELECT max(seq) FROM sqlite_sequence WHERE name = %s",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
    }
    with database.cursor() as cursor:
        cursor.execute(sql[database.vendor], [table])
        return cursor.fetchone()[0]


def _set_last_id(database: Database, table: str, last: int) -> None:
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])


@contextmanager
def _registered(database: Any) -> Iterator[Database]:
    """So that querysets can name it by its alias."""
    connections[database.alias] = database
    try:
        with closing(database):
            yield database
    finally:
        del connections[database.alias]
