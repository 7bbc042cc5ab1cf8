from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError

from cbird_site.console import LibraryCommand, progress_bars
from crawler.models import CrawlRun, CrawlSource, Limit, RunState
from crawler.reasons import Outcome, Reason
from crawler.scope import Reach

FAILURES_NAMED = 20


def _option(field: str) -> str:
    return "" if field == "start_urls" else f"--{field.replace('_', '-')}: "


class Command(LibraryCommand):
    help = "Crawl web pages, sitemaps or IIIF manifests, and return when what was found is searchable."

    def add_arguments(self, parser: ArgumentParser) -> None:
        usual = CrawlSource()
        add = parser.add_argument
        add("urls", nargs="+", metavar="URL")
        add(
            "--depth",
            type=int,
            default=usual.depth,
            metavar="N",
            help="links to follow (default: %(default)s)",
        )
        add("--allow-private", action="store_true", help="permit loopback and intranet addresses")
        add("--scope", choices=[*map(str, Reach)], default=usual.reach, help="default: %(default)s")
        add("--exclude", action="append", default=[], metavar="TEXT", help="leave out URLs that contain this")
        add("--max-pages", type=int, default=usual.max_pages, metavar="N", help="default: %(default)s")
        add(
            "--max-megabytes", type=int, default=usual.max_megabytes, metavar="N", help="default: %(default)s"
        )
        add(
            "--delay",
            type=float,
            default=usual.delay,
            metavar="SECONDS",
            help="between requests to one host; 0 turns throttling off (default: %(default)s)",
        )
        add("--collection", metavar="NAME", help="put them in this collection, made if need be")
        add("--review", action="store_true", help="hold them for a librarian instead of publishing")
        self.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from crawler.ad_hoc import AlreadyRunningError, crawl_now

        wishes = CrawlSource(
            start_urls="\n".join(options["urls"]),
            reach=options["scope"],
            exclusions="\n".join(options["exclude"]),
            trusted=not options["review"],
            **{
                name: options[name]
                for name in ("depth", "max_pages", "max_megabytes", "delay", "allow_private")
            },
        )
        with progress_bars() as progress:
            try:
                run = crawl_now(
                    wishes, options["collection"], lambda run: progress("Crawling", *run.progress())
                )
            except ValidationError as error:
                faults = (_option(name) + texts[0] for name, texts in error.message_dict.items())
                raise CommandError(" ".join(faults)) from error
            except AlreadyRunningError as error:
                raise CommandError("These URLs are being crawled by another process.") from error
            from cbird_site.work import catch_up  # only now, so that the crawl starts sooner

            catch_up(options["workers"], progress)
        self._report(run)

    def _report(self, run: CrawlRun) -> None:
        if run.state == RunState.FAILED:
            hint = " To permit it, add --allow-private." if Reason.PRIVATE in run.counts else ""
            raise CommandError(f"Could not crawl {run.error}.{'' if run.source.allow_private else hint}")
        for event in run.events.filter(reason__startswith=Outcome.FAILED).order_by("pk")[:FAILURES_NAMED]:
            self.problem(f"Could not get {event}")
        self.stdout.write(f"{run.summary()}.")
        for reason, count in run.reasons().items():
            if reason.outcome in (Outcome.SKIPPED, Outcome.FAILED, Outcome.GONE):
                self.stdout.write(f"{count:>7,} {reason.outcome.label}: {reason.label}")
        if run.limit:
            self.stdout.write(str(Limit(run.limit).label))
        if run.state == RunState.STOPPED:
            raise CommandError("The crawl was stopped from the admin.")
