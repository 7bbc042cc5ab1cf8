"""What a run has yet to visit. It lives in the database, so memory stays flat and a killed run resumes."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, QuerySet
from more_itertools import chunked

from catalog.models.curation import BarredAddress
from crawler.fetching.visits import Kind, Version, Visit
from crawler.history import Ending
from crawler.models import CrawlRun, Limit, Resource, Sighting
from crawler.reasons import Reason

BATCH = 500
REMEMBERED_URLS = 20_000
"""Menus repeat on every page, so recently met URLs are not looked up again."""

# Pages go level by level, which gives each its least depth. A picture waits for the level below its page,
# which may describe it better. Previews wait for the pictures that they may repeat.
_DECLARED_TURN = 2**30
_THUMBNAIL_TURN = _DECLARED_TURN + 1
_VIDEO_TURN = _DECLARED_TURN + 2


def page_turn(depth: int) -> int:
    return 2 * depth


def file_turn(kind: Kind, depth: int, page_url: str, preview_of: str) -> int:
    if kind is Kind.VIDEO:
        return _VIDEO_TURN
    if preview_of:
        return _DECLARED_TURN if preview_of == page_url else _THUMBNAIL_TURN
    return page_turn(depth + 1) + 1


def _waits_for(turn: int, other: int) -> bool:
    """Only previews and videos wait for pictures, so downloads go on while those are catalogued."""
    return other < turn and (other % 2 == 0 or turn >= _DECLARED_TURN)


class Frontier:
    def __init__(self, run: CrawlRun) -> None:
        self.run = run
        self.resources: QuerySet[Resource] = Resource.objects.filter(source=run.source)
        self.scope = run.source.scope().around(
            *self.starts().exclude(location="").values_list("location", flat=True)
        )
        self._met: set[tuple[Kind, str]] = set()

    def starts(self) -> QuerySet[Resource]:
        return self.resources.filter(kind=Kind.PAGE, url__in=self.run.source.urls(), run_id=self.run.pk)

    def begin(self) -> None:
        self.resources.filter(turn__isnull=False).update(turn=None)
        self.add_documents(Kind.PAGE, self.run.source.urls(), depth=0)

    def add_documents(self, kind: Kind, urls: Iterable[str], depth: int, *, budgeted: bool = True) -> None:
        if self.run.limit and budgeted:
            return
        if len(self._met) > REMEMBERED_URLS:
            self._met.clear()
        unmet = [url for url in dict.fromkeys(urls) if (kind, url) not in self._met]
        self._met.update((kind, url) for url in unmet[:REMEMBERED_URLS])
        if kind is Kind.PAGE and depth:
            unmet = [url for url in unmet if self.scope.includes(url)]
        elif kind is Kind.INDEX:
            unmet = [url for url in unmet if not self.scope.excludes(url)]
        for batch in chunked(unmet, BATCH):
            reached = self.resources.filter(kind=kind, url__in=batch, run_id=self.run.pk)
            known = set(reached.values_list("url", flat=True))
            new = [url for url in batch if url not in known]
            if budgeted:
                room = max(self.run.source.max_pages - self.run.pages_queued, 0)
                if len(new) > room:
                    new, self.run.limit = new[:room], Limit.PAGES
                self.run.pages_queued += len(new)
            self._enlist([Resource(kind=kind, url=url, depth=depth, turn=page_turn(depth)) for url in new])

    def add_files(self, files: list[Resource]) -> tuple[dict[tuple[str, str], int], list[Resource]]:
        """The id of each by kind and URL, and those that are new to this run."""
        unique = {(file.kind, file.url): file for file in reversed(files)}
        ids: dict[tuple[str, str], int] = {}
        for kind in {kind for kind, _ in unique}:
            for urls in chunked((url for each, url in unique if each == kind), BATCH):
                reached = self.resources.filter(kind=kind, url__in=urls, run_id=self.run.pk)
                ids.update(((kind, url), pk) for url, pk in reached.values_list("url", "pk"))
        new = [file for key, file in reversed(unique.items()) if key not in ids]
        self._enlist(new)
        return ids | {(file.kind, file.url): file.pk for file in new}, new

    def _enlist(self, resources: list[Resource]) -> None:
        for resource in resources:
            resource.source_id, resource.run_id = self.run.source_id, self.run.pk
        Resource.objects.bulk_create(
            resources,
            update_conflicts=True,
            unique_fields=["source", "kind", "url"],
            update_fields=["run_id", "depth", "turn", "fallbacks"],
        )

    def next_up(self, under_way: Collection[Resource], count: int) -> list[Resource]:
        """Waiting resources of the lowest turn, unless they have to wait for one that is under way."""
        waiting = self.resources.filter(turn__isnull=False).exclude(pk__in=[each.pk for each in under_way])
        turn = waiting.order_by("turn").values_list("turn", flat=True).first()
        if turn is None or any(_waits_for(turn, each.turn or 0) for each in under_way):
            return []
        return list(waiting.filter(turn=turn).order_by("pk")[:count])

    def sift(self, resources: list[Resource]) -> tuple[list[Resource], list[Ending]]:
        """Those to visit, and the endings of those that must not even be requested."""
        files = [resource for resource in resources if Kind(resource.kind).is_file]
        reasons = dict.fromkeys(self._withheld(files), Reason.NOINDEX)
        reasons |= dict.fromkeys(_taken_down(files), Reason.DELETED)
        wanted = [resource for resource in resources if resource.pk not in reasons]
        return wanted, [Ending(file, reasons[file.pk]) for file in files if file.pk in reasons]

    def _withheld(self, files: list[Resource]) -> Iterable[int]:
        """A sitemap may name a picture whose page says noindex."""
        withholding = self.resources.filter(kind=Kind.PAGE, url=OuterRef("page_url"), outline__withholds=True)
        sightings = Sighting.objects.filter(
            ~Exists(withholding), file=OuterRef("pk"), last_seen__gte=self.run.started
        )
        ids = [file.pk for file in files]
        return Resource.objects.filter(~Exists(sightings), pk__in=ids).values_list("pk", flat=True)

    def visit_for(self, resource: Resource) -> Visit:
        return Visit(
            id=resource.pk,
            kind=Kind(resource.kind),
            urls=(resource.url, *resource.fallbacks),
            scope=self.scope,
            known=Version(resource.location, resource.etag, resource.last_modified, resource.size),
            is_start=resource.kind == Kind.PAGE and resource.depth == 0,
        )


def _taken_down(files: list[Resource]) -> Iterable[int]:
    """A takedown of one rendition bars them all."""
    renditions = {file.pk: [file.url, *file.fallbacks] for file in files if file.original_id is None}
    addresses = BarredAddress.objects.filter(url__in=[url for urls in renditions.values() for url in urls])
    barred = set(addresses.values_list("url", flat=True))
    return [pk for pk, urls in renditions.items() if barred.intersection(urls)]
