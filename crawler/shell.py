"""A crawl asked for in the shell. The same URLs make the same source, so it resumes and repeats cheaply."""

from catalog.models import Collection
from catalog.records import clean_text
from crawler import leases, runs
from crawler.models import CrawlRun, CrawlSource

_OPTIONS = (
    "reach", "exclusions", "depth", "max_pages", "max_megabytes", "delay", "allow_private", "trusted",
    "collection_id",
)  # fmt: skip


class AlreadyRunningError(Exception):
    pass


def crawl_now(wishes: CrawlSource, collection_name: str | None, progress: runs.Progress) -> CrawlRun:
    """Crawl in this process, as the unsaved source says. Raises ValidationError if it is not valid."""
    wishes.clean_fields(exclude=["name"])
    if name := clean_text(collection_name or ""):
        wishes.collection = Collection.objects.get_or_create(name__iexact=name, defaults={"name": name})[0]
    urls = sorted(wishes.urls())
    options = {option: getattr(wishes, option) for option in _OPTIONS}
    source, _ = CrawlSource.objects.get_or_create(
        from_shell=True, start_urls="\n".join(urls), defaults={"name": urls[0][:200], **options}
    )
    unfinished = source.runs.filter(ended=None).first()
    if unfinished and leases.is_held(unfinished):
        raise AlreadyRunningError
    if any(getattr(source, option) != value for option, value in options.items()):
        if unfinished:
            runs.stop(unfinished)
        CrawlSource.objects.filter(pk=source.pk).update(**options)
    run, _ = source.open_run()
    try:
        ended = runs.conduct(run.pk, progress)
    except KeyboardInterrupt:
        runs.stop(run)
        raise
    if ended is None:
        raise AlreadyRunningError
    return ended
