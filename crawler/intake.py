"""From a downloaded file to an item, through the catalogue's door."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db.models import OuterRef, Subquery
from django.utils import timezone
from more_itertools import chunked

from catalog.errors import TakenDown, Unreadable
from catalog.images.decoding import open_image
from catalog.imports import without
from catalog.ingest.door import Arrival, admit_all
from catalog.models import Item, State, Still
from catalog.models.changes import editing
from catalog.models.keywords import add_keywords
from catalog.processes import run_apart
from catalog.records import Record, clean_field
from crawler.fetching.visits import Kind, Result
from crawler.history import Download, Ending, unchanged_reason
from crawler.models import CrawlRun, Resource, Sighting
from crawler.parsing.documents import distinct_passages
from crawler.parsing.renditions import is_icon_sized
from crawler.parsing.urls import file_name
from crawler.previews import Comparison, Rival, larger_version
from crawler.reasons import Reason

DESCRIBING_PAGES = 5
"""A picture takes its words from no more pages than this: a banner is on all of them."""
CREDITED_AT_ONCE = 25
MAX_KEYWORDS = 40
MAX_RIVALS = 20
COMPARING_SECONDS = 120
BADGE_AREA = 400 * 200
_BADGE_NAME = re.compile(r"logo|avatar|badge|button|emoji|sprite|loader|spinner|[/_-]icons?[/_.-]", re.I)


def take_in(run: CrawlRun, downloads: list[Download]) -> Iterator[Ending]:
    """What becomes of each download, as soon as it is known. The files are deleted afterwards."""
    new: dict[int, Download] = {}
    for resource, result in downloads:
        if reason := _reason_to_pass_over(resource, _path(result)):
            yield Ending(resource, reason, version=result.version)
        else:
            new[resource.pk] = resource, result
    comparisons = [
        each for resource, result in new.values() if (each := _comparison(resource, _path(result)))
    ]
    if comparisons:
        for comparison, larger in run_apart(larger_version, comparisons, 1, COMPARING_SECONDS):
            if isinstance(larger, int):
                resource, result = new.pop(comparison.resource_id)
                _hold(resource, larger, _path(result))
                yield Ending(resource, Reason.PREVIEW, version=result.version)
    yield from _admit(run, list(new.values()))
    for _, result in downloads:
        _path(result).unlink()


def _admit(run: CrawlRun, downloads: list[Download]) -> Iterator[Ending]:
    if not downloads:
        return
    by_path = {_path(result): (resource, result) for resource, result in downloads}
    arrivals = (_arrival(run, resource, result) for resource, result in downloads)
    for arrival, outcome in admit_all(arrivals, min(settings.CBIRD_WORKERS, len(downloads))):
        resource, result = by_path[arrival.path]
        if isinstance(outcome, TakenDown):
            _hold(resource, None, arrival.path)
            yield Ending(resource, Reason.DELETED, version=result.version)
            continue
        if isinstance(outcome, Unreadable):
            yield Ending(resource, Reason.UNREADABLE, str(outcome), result.version)
            continue
        is_new = outcome.is_new or _was_cut_short(run, outcome.item, arrival)
        reason = Reason.HELD if not is_new else Reason.CHANGED if resource.sha256 else Reason.NEW
        _hold(resource, outcome.item.original_id, arrival.path)
        if is_new:
            resource.sightings.update(original=outcome.item.original_id)
        yield Ending(resource, reason, version=result.version)


def _was_cut_short(run: CrawlRun, item: Item, arrival: Arrival) -> bool:
    """Whether this run added the item, and was killed before it could note that."""
    if item.added < run.started or item.source_url != arrival.location:
        return False
    return not Resource.objects.filter(original=item.original_id).exists()


def _reason_to_pass_over(resource: Resource, path: Path) -> Reason | None:
    if resource.sha256 and resource.sha256 == _digest(path):
        return unchanged_reason(resource)
    if resource.kind == Kind.VIDEO:
        return None
    try:
        with open_image(path) as image:
            width, height = image.size
    except Unreadable:
        return None
    is_banner = min(width, height) < 100 and max(width, height) > 6 * min(width, height)
    is_badge = width * height <= BADGE_AREA and _BADGE_NAME.search(resource.url.split("/", 3)[3])
    return Reason.ICON if is_icon_sized(width, height) or is_banner or is_badge else None


def _comparison(resource: Resource, path: Path) -> Comparison | None:
    pages = list(
        resource.sightings.exclude(preview_of="").values_list("preview_of", flat=True)[:DESCRIBING_PAGES]
    )
    if not pages or resource.kind == Kind.VIDEO:
        return None
    documents = Resource.objects.filter(source=resource.source_id, kind=Kind.PAGE, url__in=pages)
    shown = Sighting.objects.filter(document__in=documents).exclude(file=resource).values("file__original")
    stills = Still.objects.filter(item__original__in=shown, time=None).order_by("-item__width")
    rows = stills.values_list("item__original", "key", "item__width", "item__height")[:MAX_RIVALS]
    return Comparison(resource.pk, path, [Rival(*row) for row in rows]) if rows else None


def _arrival(run: CrawlRun, resource: Resource, result: Result) -> Arrival:
    assert result.version is not None
    recent = resource.sightings.filter(last_seen__gte=run.started).order_by("preview_of", "pk")
    sightings = list(recent[:DESCRIBING_PAGES])
    fields = {name: value for sighting in reversed(sightings) for name, value in sighting.record.items()}
    url = result.version.location
    fields |= {"source_url": url, "page_url": sightings[0].page_url}
    return Arrival(
        path=_path(result),
        name=file_name(url),
        location=url,
        record=Record(fields, _keywords(sightings)),
        collection=run.source.collection,
        state=State.PUBLISHED if run.source.trusted else State.REVIEW,
    )


def load_words() -> None:
    """WordNet takes seconds to load, so it is loaded only by a crawl that needs it."""
    with without("scipy"):  # which NLTK loads for a parser
        from catalog.words.wordnet import wordnet

    wordnet()


def _keywords(sightings: list[Sighting]) -> dict[str, float]:
    from catalog.words.extraction import weighted_keywords

    passages = distinct_passages((text, weight) for each in sightings for text, weight in each.passages)
    return dict(list(weighted_keywords(passages).items())[:MAX_KEYWORDS])


def _hold(resource: Resource, original_id: int | None, path: Path) -> None:
    """The URL now stands for this original. If it stood for another, that one keeps its sightings, as gone."""
    if resource.original_id not in (None, original_id):
        earlier = list(resource.sightings.filter(original=resource.original_id))
        for sighting in earlier:
            sighting.pk, sighting.file, sighting.gone = None, None, sighting.gone or timezone.now()
        Sighting.objects.bulk_create(earlier)
        resource.sightings.update(original=None, first_seen=timezone.now())
    resource.original_id, resource.sha256 = original_id, _digest(path)


def credit_later_sightings(run: CrawlRun) -> None:
    """Tie each sighting to its original. Only what this run added gains their words: no librarian's edit is undone."""
    loose = Sighting.objects.filter(file__source=run.source_id, original=None, file__original__isnull=False)
    fresh = Item.objects.filter(original__in=loose.values("file__original"), added__gte=run.started)
    for ids in chunked(list(fresh.values_list("pk", flat=True)), CREDITED_AT_ONCE):
        with editing():
            for item in Item.objects.filter(pk__in=ids):
                later = list(loose.filter(file__original=item.original_id).order_by("pk")[:DESCRIBING_PAGES])
                add_keywords(item, _keywords(later))
                if rights := next(filter(None, (each.record.get("rights") for each in later)), None):
                    Item.objects.filter(pk=item.pk, rights="").update(rights=clean_field("rights", rights))
    loose.update(original=Subquery(Resource.objects.filter(pk=OuterRef("file")).values("original")))


def _path(result: Result) -> Path:
    assert result.path is not None
    return result.path


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
