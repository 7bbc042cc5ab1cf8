"""Ingesting whole folders."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from more_itertools import chunked

from catalog.curation.writing import collection_named
from catalog.errors import TakenDown, Unreadable
from catalog.ingest.door import Arrival, admit_all, record_failure
from catalog.ingest.folders import survey
from catalog.models import Failure, Item, State
from catalog.models.changes import BATCH
from catalog.records import clean_name

ENDINGS_NAMED = 10


@dataclass
class Tally:
    added: int = 0
    held: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    failed: int = 0
    taken_down: int = 0
    # The originals that the files of each folder hold.
    folders: dict[Path, set[int]] = field(default_factory=lambda: defaultdict(set))

    @property
    def originals(self) -> set[int]:
        return set().union(*self.folders.values())

    def __str__(self) -> str:
        endings = [f"{ending} {count:,}" for ending, count in self.skipped.most_common() if ending]
        kinds = f": {', '.join(endings[:ENDINGS_NAMED])}" if endings else ""
        return (
            f"{self.added:,} added, {self.held:,} already in the library, "
            f"{self.skipped.total():,} skipped (no format that it reads{kinds}), {self.failed:,} unreadable."
        ) + (f" {self.taken_down:,} kept out, having been taken down." if self.taken_down else "")


def ingest_paths(
    paths: Iterable[Path],
    *,
    collection_name: str | None,
    state: str,
    workers: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
    failed: Callable[[str, str], None] = lambda location, cause: None,
) -> Tally:
    """Add the files at and below these paths. Run again after a kill, it reads only what is left."""
    found = survey(paths)
    tally = Tally(held=len(found.known), skipped=found.litter, failed=len(found.unreachable))
    for file, original in found.known:
        tally.folders[file.path.parent].add(original)
    for location, cause in found.unreachable:
        if location in found.missing:  # mistyped, unless it is listed already and is being tried again
            Failure.objects.filter(location=location).update(cause=cause)
        else:
            record_failure(location, cause)
        failed(location, cause)

    collection = None
    if collection_name and (found.new or found.known):
        collection = collection_named(clean_name(collection_name))
        for originals in chunked(tally.originals, BATCH):
            collection.items.add(*Item.objects.filter(original__in=originals).values_list("pk", flat=True))

    arrivals = (
        Arrival(file.path, file.name, file.location, file.stamp, collection=collection, state=state)
        for file in found.new
    )
    for done, (arrival, outcome) in enumerate(admit_all(arrivals, workers), start=1):
        if isinstance(outcome, TakenDown):
            tally.taken_down += 1
        elif isinstance(outcome, Unreadable):
            tally.failed += 1
            failed(arrival.location, str(outcome))
        else:
            tally.added += outcome.is_new
            tally.held += not outcome.is_new
            tally.folders[arrival.path.parent].add(outcome.item.original_id)
        progress(done, len(found.new))
    return tally


def retry(failure_ids: list[int]) -> None:
    """The background task that reads files on this machine again. Those that it adds wait for review."""
    for some in chunked(failure_ids, BATCH):
        paths = defaultdict(list)
        for location, name in Failure.objects.filter(pk__in=some).values_list("location", "collection__name"):
            paths[name].append(Path(location))
        for name, files in paths.items():
            ingest_paths(files, collection_name=name, state=State.REVIEW, workers=1)
