"""Acting on the documents that came back: their links join the frontier, and their pictures are sighted."""

from collections import defaultdict
from dataclasses import replace

from django.utils import timezone
from more_itertools import chunked

from crawler.fetching.visits import Kind, Result
from crawler.frontier import BATCH, Frontier, file_turn
from crawler.history import Ending, note, settle
from crawler.models import Event, Resource, Sighting
from crawler.parsing.documents import Find
from crawler.reasons import Outcome, Reason


def record_documents(frontier: Frontier, results: list[tuple[Resource, Result]]) -> None:
    endings, unchanged = [], []
    finds: list[tuple[Resource, Find]] = []
    icons: list[str] = []
    for resource, result in results:
        assert result.reason is not None
        if document := result.document:
            resource.outline = {
                "links": document.links,
                "indexes": document.indexes,
                "withholds": document.withholds_pictures,
                "is_html": result.is_html,
            }
            finds += ((resource, find) for find in document.finds)
            icons += document.icons
        elif result.reason is Reason.SAME_PAGE:
            unchanged.append(resource)
        if result.version and resource.kind == Kind.PAGE and resource.depth == 0:
            frontier.scope = frontier.scope.around(result.version.location)
        endings.append(
            Ending(resource, result.reason, result.detail, result.version, _is_news(resource, result))
        )
    settle(frontier.run, endings)
    read = [(resource, result) for resource, result in results if result.version]
    _follow_links(frontier, read)
    _sight(frontier, finds)
    _sight_again(frontier, unchanged)
    _, new_icons = frontier.add_files([Resource(kind=Kind.ICON, url=url) for url in icons])
    passed_over = [(icon, Reason.ICON) for icon in new_icons]
    passed_over += [(resource, Reason.NOINDEX) for resource, _ in read if resource.outline["withholds"]]
    Event.objects.bulk_create(
        event for resource, why in passed_over for event in note(frontier.run, resource, why)
    )


def _is_news(resource: Resource, result: Result) -> bool:
    """That a site has no sitemap at the customary place is not."""
    was_a_guess = (
        resource.kind == Kind.INDEX and resource.url.endswith("/sitemap.xml") and not resource.location
    )
    return not was_a_guess or (result.reason is not None and result.reason.outcome is Outcome.READ)


def _follow_links(frontier: Frontier, read: list[tuple[Resource, Result]]) -> None:
    """A sitemap or IIIF collection lists others at its own depth: its nesting is not the site's."""
    max_depth = frontier.run.source.depth
    found: dict[tuple[Kind, int], list[str]] = defaultdict(list)
    for resource, result in read:
        found[Kind.INDEX, resource.depth] += resource.outline["indexes"]
        if resource.depth < max_depth:
            found[Kind.PAGE, resource.depth + 1] += resource.outline["links"]
            if result.sitemaps and resource.outline["is_html"]:
                frontier.add_documents(Kind.INDEX, result.sitemaps, depth=0, budgeted=False)
    for (kind, depth), urls in found.items():
        frontier.add_documents(kind, urls, depth)


def _sight(frontier: Frontier, finds: list[tuple[Resource, Find]]) -> None:
    scope = frontier.scope
    wanted = []
    for document, find in finds:
        # A sitemap covers the whole site, and may name the pictures of pages that are out of scope.
        is_of_other_page = find.preview_of == find.page_url and not document.outline["is_html"]
        if scope.excludes(find.url) or (is_of_other_page and not scope.includes(find.page_url)):
            continue
        if find.preview_of and not scope.includes(find.preview_of):
            find = replace(find, preview_of="")
        kind = Kind.VIDEO if find.is_video else Kind.PICTURE
        turn = file_turn(kind, document.depth, find.page_url, find.preview_of)
        fallbacks = [url for url in find.renditions[1:] if not scope.excludes(url)]
        wanted.append((document, find, Resource(kind=kind, url=find.url, turn=turn, fallbacks=fallbacks)))
    ids, _ = frontier.add_files([file for _, _, file in wanted])
    now = timezone.now()
    sightings = {
        (file.kind, file.url, document.pk, find.page_url): Sighting(
            file_id=ids[file.kind, file.url],
            document_id=document.pk,
            file_url=find.url,
            page_url=find.page_url,
            record=find.record,
            passages=find.passages,
            preview_of=find.preview_of,
            first_seen=now,
            last_seen=now,
        )
        for document, find, file in wanted
    }
    Sighting.objects.bulk_create(
        sightings.values(),
        update_conflicts=True,
        unique_fields=["file", "document", "page_url"],
        update_fields=["record", "passages", "preview_of", "last_seen", "is_listed"],
    )


def _sight_again(frontier: Frontier, documents: list[Resource]) -> None:
    """A document that has not changed still shows what it showed."""
    depths = {document.pk: document.depth for document in documents}
    for ids in chunked(depths, BATCH):
        sightings = Sighting.objects.filter(document__in=ids, file__isnull=False, is_listed=True)
        sightings.update(last_seen=timezone.now())
        rows = sightings.order_by("pk").values_list(
            "document", "page_url", "preview_of", "file__kind", "file__url", "file__fallbacks"
        )
        files = [
            Resource(
                kind=kind, url=url, fallbacks=fallbacks, turn=file_turn(Kind(kind), depths[pk], page, preview)
            )
            for pk, page, preview, kind, url, fallbacks in rows
            if not frontier.scope.excludes(url)
        ]
        frontier.add_files(files)
