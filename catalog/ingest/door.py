"""The one door through which every file enters the library."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from catalog.errors import TakenDown, Unreadable
from catalog.images.names import delete_renditions
from catalog.ingest.content import Content, check_size, read_content
from catalog.ingest.filenames import record_from_name
from catalog.models import Collection, Failure, Item, Original, Source, State, Still
from catalog.models.changes import editing
from catalog.models.curation import Tombstone
from catalog.models.keywords import add_keywords
from catalog.processes import run_apart
from catalog.records import Record, clean_text
from catalog.storage import hashed_name

READING_SECONDS = 1800


@dataclass(frozen=True)
class Arrival:
    """A local file, and what its bringer knows of it.

    `location` is the path or URL that it came from, and `stamp` anything that tells whether it has changed
    there. `record` takes precedence over what the file and its name say.
    """

    path: Path
    name: str
    location: str
    stamp: str = ""
    record: Record = field(default_factory=Record)
    collection: Collection | None = None
    state: str = State.REVIEW


@dataclass(frozen=True)
class Admission:
    """`item` is the picture's item, or a video's first shot."""

    item: Item
    is_new: bool


def admit(arrival: Arrival) -> Admission:
    """Add a file, or raise Unreadable (TakenDown, for one with a tombstone). Safe to run twice, or at once.

    Bytes that the library already holds gain the new name and collection; their record and state stay.
    """
    job = _Job.of(arrival)
    return _enter(job, _store(job))


def admit_all(arrivals: Iterable[Arrival], workers: int) -> Iterator[tuple[Arrival, Admission | Unreadable]]:
    """Add many files, read by that many other processes. Those that fail are listed in the admin."""
    refused: list[tuple[Arrival, Unreadable]] = []

    def jobs() -> Iterator[_Job]:
        for arrival in arrivals:
            try:
                yield _Job.of(arrival)
            except Unreadable as error:
                refused.append((arrival, error))

    def outcomes() -> Iterator[tuple[Arrival, Admission | Unreadable]]:
        for job, stored in run_apart(_store, jobs(), workers, READING_SECONDS):
            try:
                yield job.arrival, stored if isinstance(stored, Unreadable) else _enter(job, stored)
            except Unreadable as error:
                yield job.arrival, error
        yield from refused

    for arrival, outcome in outcomes():
        if isinstance(outcome, Unreadable) and not isinstance(outcome, TakenDown):
            record_failure(arrival.location, str(outcome), arrival.collection)
        yield arrival, outcome


def record_failure(location: str, cause: str, collection: Collection | None = None) -> None:
    """List a file in the admin as unreadable."""
    details = {"cause": clean_text(cause), "collection": collection}
    Failure.objects.update_or_create(location=clean_text(location), defaults=details)


@dataclass(frozen=True)
class _Job:
    arrival: Arrival
    sha256: str
    is_held: bool
    version: tuple[int, int]

    @classmethod
    def of(cls, arrival: Arrival) -> "_Job":
        try:
            check_size(arrival.path)
            version = _version_of(arrival.path)
            with arrival.path.open("rb") as file:
                if not file.peek(1):
                    raise Unreadable("it is empty")
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise Unreadable(f"it cannot be opened ({error.strerror})") from error
        is_held = Item.objects.filter(original__sha256=sha256).exists()
        if not is_held and Tombstone.objects.barring(sha256, arrival.location).exists():
            raise TakenDown("it was taken down")
        return cls(arrival, sha256, is_held, version)


def _version_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _store(job: _Job) -> Content | None:
    """Files come first and rows last, so a kill between them leaves only files that the next try rewrites."""
    if job.is_held:
        return None
    content = read_content(job.arrival.path, job.sha256)
    with job.arrival.path.open("rb") as file:
        default_storage.save(hashed_name("originals", job.sha256), File(file))
    if _version_of(job.arrival.path) != job.version:  # so what was stored is not what was hashed
        default_storage.delete(hashed_name("originals", job.sha256))
        delete_renditions(content.still_key)
        raise Unreadable("it changed while it was being read; add it again")
    return content


def _enter(job: _Job, content: Content | None) -> Admission:
    arrival, location = job.arrival, clean_text(job.arrival.location)
    with editing():
        items = list(Item.objects.filter(original__sha256=job.sha256).order_by("shot_start"))
        is_new = not items
        if is_new:
            if content is None:  # it was deleted a moment ago
                return admit(arrival)
            if Tombstone.objects.filter(sha256=job.sha256).exists():  # while it was being read
                default_storage.delete(hashed_name("originals", job.sha256))
                delete_renditions(content.still_key)
                raise TakenDown("it was taken down")
            items = [_create_item(arrival, job.sha256, content)]
        Source.objects.update_or_create(
            original_id=items[0].original_id,
            location=location,
            defaults={"name": clean_text(arrival.name), "stamp": arrival.stamp},
        )
        if arrival.collection:
            arrival.collection.items.add(*items)
        Failure.objects.filter(location=location).delete()
    return Admission(items[0], is_new)


def _create_item(arrival: Arrival, sha256: str, content: Content) -> Item:
    original, _ = Original.objects.get_or_create(
        sha256=sha256,
        defaults={
            "file": hashed_name("originals", sha256),
            "size": default_storage.size(hashed_name("originals", sha256)),
            "media": content.media,
            "mime_type": content.mime_type,
        },
    )
    record = arrival.record.over(content.record)
    named = record_from_name(arrival.name)
    record = record.over(Record(named.fields) if record.keywords else named)
    item = Item.objects.create(
        original=original,
        name=clean_text(arrival.name),
        width=content.width,
        height=content.height,
        shot_start=None if content.duration is None else 0.0,
        shot_duration=content.duration,
        state=arrival.state,
        **record.fields,
    )
    Still.objects.create(item=item, key=content.still_key, time=content.still_time)
    add_keywords(item, record.keywords)
    return item
