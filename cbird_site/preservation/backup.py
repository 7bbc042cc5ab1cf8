"""A consistent copy of a live library: a snapshot of the database, and the files and indexes that go with it."""

import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django_q.models import OrmQ
from filelock import FileLock, Timeout

from catalog.errors import Refusal
from catalog.models import Item
from cbird_site.preservation import snapshots
from cbird_site.preservation.bag import AGENT, DECLARATION, INFO, MANIFEST, PAYLOAD, Bag
from cbird_site.preservation.strays import called_for
from cbird_site.work import Progress
from search.indexes.upkeep import fetch_indexes, writer_lock
from search.models import Upload

DATABASE, FILES, INDEXES = "library.sqlite3", "files/", "indexes/"
# Visitors' examples and logins are not the library's to keep, and queued tasks are signed with its secret key.
PASSING = (Upload, Session, OrmQ)


@dataclass(frozen=True)
class Copy:
    """`faults` name the files that were missing or damaged where they were copied from."""

    items: int
    size: int
    faults: list[str]


def back_up(folder: Path, progress: Progress) -> Copy:
    """Raises Refusal if the folder holds anything but a backup that was cut short."""
    try:
        with FileLock(settings.CBIRD_HOME / "backup.lock", blocking=False):
            bag = _new_bag(folder)
            return _fill(bag, progress)
    except Timeout:
        raise Refusal("Another backup of this library is running.") from None


def _new_bag(folder: Path) -> Bag:
    for inner in (settings.MEDIA_ROOT, settings.CBIRD_INDEXES):
        if folder.resolve().is_relative_to(inner):
            raise Refusal(f"A backup cannot lie inside {inner}.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    held = {path.name for path in folder.iterdir()} - {"lost+found"}
    if DECLARATION in held:
        raise Refusal(f"{folder} already holds a backup. Name a new folder.")
    if held and not (INFO in held <= {INFO, MANIFEST, PAYLOAD} and AGENT in (folder / INFO).read_text()):
        raise Refusal(f"{folder} is not empty. Name a new folder.")
    bag = Bag(folder)
    (folder / INFO).write_text(f"{AGENT}\n")
    shutil.rmtree(bag.payload, ignore_errors=True)
    bag.payload.mkdir(mode=0o700)  # it holds password hashes and unpublished items
    return bag


def _fill(bag: Bag, progress: Progress) -> Copy:
    """Files never change, but one may be deleted after the snapshot. Then a later snapshot is taken."""
    missing: set[str] = set()
    while True:
        _copy_indexes(bag)  # first, so that they hold nothing newer than the snapshot
        items, wanted = _snapshot(bag)
        _copy_files(bag, wanted, progress)
        lacking = {name for name, needed in wanted.items() if needed and FILES + name not in bag.checksums}
        if lacking <= missing:  # a second snapshot still calls for them, so they are lost
            break
        missing |= lacking
    faults = [f"{name} is missing" for name in sorted(lacking)]
    for name in wanted.keys() - lacking:
        if name.startswith("originals/") and bag.checksums[FILES + name] != PurePosixPath(name).name:
            faults.append(f"{name} is damaged")
    return Copy(items, bag.finish(), faults)


def _snapshot(bag: Bag) -> tuple[int, dict[str, bool]]:
    """Copy the database. Gives the copy's number of items, and the files that it calls for."""
    path = bag.payload / DATABASE
    path.unlink(missing_ok=True)
    snapshots.take(path)
    with snapshots.opened(path) as snapshot:
        with snapshot.cursor() as cursor:
            cursor.execute("PRAGMA secure_delete=ON")
            for model in PASSING:
                cursor.execute(f"DELETE FROM {model._meta.db_table}")
        items, wanted = Item.objects.using(snapshot.alias).count(), dict(called_for(snapshot.alias))
    bag.checksums[DATABASE] = bag.checksum_of(DATABASE) or ""
    return items, wanted


def _copy_indexes(bag: Bag) -> None:
    """They could be made again, but divided otherwise, which may reorder what an approximate search finds."""
    for name in [name for name in bag.checksums if name.startswith(INDEXES)]:
        bag.remove(name)
    fetch_indexes()
    with writer_lock():
        for path in settings.CBIRD_INDEXES.glob("*/*[0-9]/*"):
            with path.open("rb") as file:
                bag.add(INDEXES + path.relative_to(settings.CBIRD_INDEXES).as_posix(), file)


def _copy_files(bag: Bag, wanted: dict[str, bool], progress: Progress) -> None:
    for name in [name for name in bag.checksums if name.startswith(FILES)]:
        if name.removeprefix(FILES) not in wanted:
            bag.remove(name)
    for done, name in enumerate(wanted, start=1):
        # Pyramids are large, and are made again at first need.
        if FILES + name not in bag.checksums and not name.endswith(".tiles"):
            try:
                file = default_storage.open(name)
            except FileNotFoundError:
                continue
            with file:
                bag.add(FILES + name, file)
        progress("Copying", done, len(wanted))
    progress("Copying", len(wanted), len(wanted))
