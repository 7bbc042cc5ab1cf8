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
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from catalog.errors import Refusal
from cbird_site.home import migrate
from cbird_site.preservation.backup import DATABASE, FILES, INDEXES, opened
from cbird_site.preservation.bag import Bag
from cbird_site.preservation.strays import clear_away, strays
from cbird_site.work import Progress

# A library with no row of these is empty.
HOLDINGS = (
    *("auth.User", "catalog.Item", "catalog.Collection", "catalog.Tombstone", "catalog.Concept"),
    *(model._meta.label for model in apps.get_app_config("crawler").get_models()),
)


def restore(
    folder: Path, replace: bool, skip_damaged: bool, progress: Progress
) -> tuple[list[str], Path | None]:
    """Gives the damaged files that were left out, and where the replaced database now lies. Raises Refusal."""
    bag, live = Bag.open(folder), Path(connection.settings_dict["NAME"])
    if not replace and _holds_anything(live):
        raise Refusal(
            f"There is a library in {settings.CBIRD_HOME}. Set CBIRD_HOME to a new folder, or add --replace."
        )
    damaged = _damaged(bag, progress)
    if DATABASE in damaged or DATABASE not in bag.checksums:
        raise Refusal("The backup's database is missing or damaged.")
    if damaged and not skip_damaged:
        raise Refusal(
            f"{len(damaged):,} of the backup's files are missing or damaged, such as {damaged[0]}. "
            "Add --skip-damaged to restore the rest."
        )
    # Every command takes this lock as it starts, so none can open the library meanwhile.
    with FileLock(settings.CBIRD_HOME / "setup.lock"):
        _check_unused(live)
        incoming = live.with_name("restoring.sqlite3")
        try:
            shutil.copyfile(bag.payload / DATABASE, incoming)
            _check_version(incoming)
            sound = sorted(bag.checksums.keys() - damaged)
            _copy_files(bag, [name for name in sound if name.startswith(FILES)], progress)
            # Old segments go before the database changes and new ones come after, so a kill never mixes them.
            shutil.rmtree(settings.CBIRD_INDEXES, ignore_errors=True)
            replaced = _put_aside(live)
            incoming.replace(live)
        finally:
            incoming.unlink(missing_ok=True)
        _copy_indexes(bag, [name for name in sound if name.startswith(INDEXES)])
    migrate()
    for name in strays():
        clear_away(name)
    return damaged, replaced


def _holds_anything(database: Path) -> bool:
    if not database.exists():
        return False
    try:
        with closing(sqlite3.connect(database)) as held:
            tables = {name for (name,) in held.execute("SELECT name FROM sqlite_master")}
            tables &= {apps.get_model(label)._meta.db_table for label in HOLDINGS}
            return any(held.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)
    except sqlite3.DatabaseError:
        return True


def _damaged(bag: Bag, progress: Progress) -> list[str]:
    damaged = []
    for done, (name, checksum) in enumerate(bag.checksums.items(), start=1):
        if bag.checksum_of(name) != checksum:
            damaged.append(name)
        progress("Checking", done, len(bag.checksums))
    return damaged


def _check_unused(database: Path) -> None:
    """SQLite leaves its write-ahead log only if no other process has the database open."""
    connection.close()
    try:
        with closing(sqlite3.connect(database, timeout=1)) as held:
            held.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Refusal("The library is in use. Stop `cbird serve` and other commands first.") from None


def _check_version(database: Path) -> None:
    with opened(database) as alias:
        loader = MigrationLoader(connections[alias])
    known = {
        *loader.disk_migrations,
        *(old for each in loader.replacements.values() for old in each.replaces),
    }
    if any(
        app in loader.migrated_apps and (app, name) not in known for app, name in loader.applied_migrations
    ):
        raise Refusal("The backup was made by a later version of C-BIRD. Upgrade first.")


def _copy_files(bag: Bag, names: list[str], progress: Progress) -> None:
    for done, name in enumerate(names, start=1):
        with (bag.payload / name).open("rb") as file:
            default_storage.save(name.removeprefix(FILES), File(file))
        progress("Copying", done, len(names))


def _put_aside(database: Path) -> Path | None:
    if not _holds_anything(database):
        return None
    aside = database.with_name(f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.sqlite3")
    for ending in ("-shm", "-wal", ""):
        if (part := Path(f"{database}{ending}")).exists():
            part.replace(f"{aside}{ending}")
    return aside


def _copy_indexes(bag: Bag, names: list[str]) -> None:
    for name in names:
        target = settings.CBIRD_INDEXES / name.removeprefix(INDEXES)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(bag.payload / name, target)
