"""Crawls asked for by their URLs. The same URLs make the same source, so they resume and repeat cheaply."""

from catalog.curation.edits import checked_names
from catalog.curation.writing import collection_named
from crawler import runs
from crawler.locks import is_being_crawled
from crawler.models import CrawlRun, CrawlSource

_OPTIONS = (
    "reach", "exclusions", "depth", "max_pages", "max_megabytes", "delay", "allow_private", "trusted",
    "collection_id",
)  # fmt: skip


class AlreadyRunningError(Exception):
    pass


def source_like(wishes: CrawlSource) -> CrawlSource:
    """The saved source with the URLs and options of this unsaved one."""
    urls = sorted(wishes.urls())
    options = {option: getattr(wishes, option) for option in _OPTIONS}
    source, _ = CrawlSource.objects.get_or_create(
        is_ad_hoc=True, start_urls="\n".join(urls), defaults={"name": urls[0][:200], **options}
    )
    if any(getattr(source, option) != value for option, value in options.items()):
        if unfinished := source.runs.filter(ended=None).first():
            if is_being_crawled(source.pk):
                raise AlreadyRunningError
            runs.stop(unfinished)
        for option, value in options.items():
            setattr(source, option, value)
        source.save()
    return source


def crawl_now(wishes: CrawlSource, collection_name: str | None, progress: runs.Progress) -> CrawlRun:
    """Crawl in this process, as the unsaved source says. Raises ValidationError if it is not valid."""
    wishes.clean_fields(exclude=["name"])
    if names := checked_names("collection", [collection_name or ""]):
        wishes.collection = collection_named(names[0])
    run, _ = source_like(wishes).open_run()
    try:
        ended = runs.conduct(run.pk, progress)
    except KeyboardInterrupt:
        runs.stop(run)
        raise
    if ended is None:
        raise AlreadyRunningError
    return ended
