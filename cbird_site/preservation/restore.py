"""The way back from a backup. Nothing of the present library is touched until the whole backup has been checked."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connection, connections

from catalog.errors import Refusal
from catalog.locks import library_lock
from cbird_site.preservation import snapshots
from cbird_site.preservation.backup import DATABASE, FILES, INDEXES
from cbird_site.preservation.bag import Bag
from cbird_site.preservation.strays import clear_away, names_under, strays
from cbird_site.work import Progress
from search.words import index

# A library with no row of these is empty.
HOLDINGS = (
    *map(apps.get_model, ("auth.User", "catalog.Item", "catalog.Collection", "catalog.Tombstone")),
    *map(apps.get_model, ("catalog.Concept", "catalog.Keyword")),
    *apps.get_app_config("crawler").get_models(),
)


def restore(
    folder: Path, replace: bool, skip_damaged: bool, progress: Progress
) -> tuple[list[str], Path | None]:
    """Gives the damaged files that were left out, and where the replaced database now lies. Raises Refusal."""
    bag = Bag.open(folder)
    _check_may_write(replace)
    damaged = _damaged(bag, progress)
    if DATABASE in damaged or DATABASE not in bag.checksums:
        raise Refusal("The backup's database is missing or damaged.")
    if damaged and not skip_damaged:
        raise Refusal(
            f"{len(damaged):,} of the backup's files are missing or damaged, such as {damaged[0]}. "
            "Add --skip-damaged to restore the rest."
        )
    sound, incoming = sorted(bag.checksums.keys() - damaged), settings.CBIRD_HOME / "restoring.sqlite3"
    # Every command takes this lock as it starts, so none can open the library meanwhile.
    with library_lock("migration"):
        _check_unused()
        _check_may_write(replace)
        try:
            shutil.copyfile(bag.payload / DATABASE, incoming)
            with snapshots.opened(incoming) as snapshot:
                snapshots.bring_up_to_date(snapshot)
            _copy_files(bag, [name for name in sound if name.startswith(FILES)], progress)
            # Old segments go before the database changes and new ones come after, so a kill never mixes them.
            _drop_indexes()
            replaced = _put_aside() if _holds_anything() else None
            _install(incoming)
        finally:
            incoming.unlink(missing_ok=True)
        _copy_indexes(bag, [name for name in sound if name.startswith(INDEXES)])
        for name in strays():
            clear_away(name)
    return damaged, replaced


def _check_may_write(replace: bool) -> None:
    if not replace and _holds_anything():
        place = settings.CBIRD_HOME if connection.vendor == "sqlite" else "that database"
        raise Refusal(f"There is a library in {place}. Restore to an empty one, or add --replace.")


def _holds_anything() -> bool:
    try:
        tables = connection.introspection.table_names()
        return any(kind._base_manager.exists() for kind in HOLDINGS if kind._meta.db_table in tables)
    except DatabaseError:
        if connection.vendor == "sqlite":  # the file is ruined, and may still be worth something
            return True
        raise


def _damaged(bag: Bag, progress: Progress) -> list[str]:
    damaged = []
    for done, (name, checksum) in enumerate(bag.checksums.items(), start=1):
        if bag.checksum_of(name) != checksum:
            damaged.append(name)
        progress("Checking", done, len(bag.checksums))
    return damaged


def _check_unused() -> None:
    if _is_open_elsewhere() if connection.vendor == "sqlite" else _has_other_clients():
        raise Refusal("The library is in use. Stop its servers, workers and commands first.")


def _is_open_elsewhere() -> bool:
    """SQLite leaves its write-ahead log only if no other process has the database open."""
    connection.close()
    try:
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=1)) as held:
            held.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _has_other_clients() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND backend_type = 'client backend'"
        )
        return cursor.fetchone()[0] > 2  # this connection, and that of the lock


def _copy_files(bag: Bag, names: list[str], progress: Progress) -> None:
    for done, name in enumerate(names, start=1):
        with (bag.payload / name).open("rb") as file:
            default_storage.save(name.removeprefix(FILES), File(file))
        progress("Copying", done, len(names))


def _drop_indexes() -> None:
    shutil.rmtree(settings.CBIRD_INDEXES, ignore_errors=True)
    for name in list(names_under("indexes")):
        default_storage.delete(name)


def _put_aside() -> Path:
    aside = settings.CBIRD_HOME / f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.sqlite3"
    if connection.vendor == "sqlite":
        connection.close()
        for ending in ("-shm", "-wal", ""):
            if (part := Path(f"{connection.settings_dict['NAME']}{ending}")).exists():
                part.replace(f"{aside}{ending}")
    else:
        _migrate()
        snapshots.take(aside)
    return aside


def _install(incoming: Path) -> None:
    if connection.vendor == "sqlite":
        connection.close()
        incoming.replace(connection.settings_dict["NAME"])
    else:
        _migrate()
        with snapshots.opened(incoming) as snapshot:
            snapshots.copy_rows(snapshot, connections["default"])
    _migrate()  # for what follows a migration: permissions, roles and the word index
    index.rebuild_index()


def _migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _copy_indexes(bag: Bag, names: list[str]) -> None:
    for name in names:
        target = settings.CBIRD_INDEXES / name.removeprefix(INDEXES)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(bag.payload / name, target)
