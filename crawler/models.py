"""Crawl sources, their runs, and what the runs have seen."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from catalog.models import Collection, Item, Original
from crawler.reasons import Outcome, Reason
from crawler.scope import Reach, Scope


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def validate_start_urls(text: str) -> None:
    from crawler.parsing.urls import normalize

    for line in lines(text):
        if not normalize(line):
            raise ValidationError(
                _(
                    "“%(url)s” must be an address that starts with http:// or https://, and holds no password."
                ),
                params={"url": line},
            )


def next_time(cron: str) -> datetime:
    from croniter import croniter

    return croniter(cron, timezone.localtime()).get_next(datetime)


def validate_cron(text: str) -> None:
    try:
        next_time(text)
    except ValueError as error:
        raise ValidationError(
            _("This is not a cron line such as “30 2 * * 1”, or it never comes.")
        ) from error


class Schedule(models.TextChoices):
    """Each value but the last is a cron line."""

    NEVER = "", _("Only when asked")
    HOURLY = "0 * * * *", _("Every hour")
    DAILY = "0 3 * * *", _("Every night at 03:00")
    WEEKLY = "0 3 * * 0", _("Every Sunday at 03:00")
    MONTHLY = "0 3 1 * *", _("On the first of each month at 03:00")
    CRON = "cron", _("By the cron line below")


class CrawlSource(models.Model):
    name = models.CharField(_("name"), max_length=200)
    start_urls = models.TextField(
        _("start URLs"),
        validators=[validate_start_urls],
        help_text=_("One a line: web pages, sitemaps, or IIIF manifests and collections."),
    )
    reach = models.CharField(
        _("scope"),
        max_length=12,
        default=Reach.HOST.value,
        choices=[
            (Reach.FOLDER.value, _("Pages in the start URLs’ folders")),
            (Reach.HOST.value, _("Pages on the same site")),
            (Reach.SUBDOMAINS.value, _("Pages on the same site and its subdomains")),
        ],
        help_text=_("The pictures on those pages are taken from wherever they are kept."),
    )
    exclusions = models.TextField(
        _("leave out"),
        blank=True,
        help_text=_("One a line: URLs that contain this text are not requested. * stands for anything."),
    )
    depth = models.PositiveIntegerField(
        _("depth"),
        default=5,
        validators=[MaxValueValidator(1_000_000)],
        help_text=_("How many links to follow from a start URL. 0 reads the start URLs alone."),
    )
    max_pages = models.PositiveIntegerField(
        _("page budget"), default=5000, validators=[MinValueValidator(1), MaxValueValidator(10**9)]
    )
    max_megabytes = models.PositiveIntegerField(
        _("download budget (MB)"), default=5000, validators=[MinValueValidator(1), MaxValueValidator(10**9)]
    )
    delay = models.FloatField(
        _("pause (seconds)"),
        default=0.25,
        validators=[MinValueValidator(0), MaxValueValidator(300)],
        help_text=_("Between requests to one host. 0 turns throttling off, for a server of your own."),
    )
    allow_private = models.BooleanField(
        _("allow private addresses"),
        default=False,
        help_text=_("Lets the crawl reach this machine and the intranet. Only a superuser can set this."),
    )
    collection = models.ForeignKey(
        Collection, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("collection")
    )
    trusted = models.BooleanField(
        _("trusted"), default=False, help_text=_("Publish what it finds at once, without review.")
    )
    schedule = models.CharField(_("schedule"), max_length=20, blank=True, choices=Schedule)
    cron = models.CharField(
        _("cron line"),
        max_length=100,
        blank=True,
        validators=[validate_cron],
        help_text=_("Minute, hour, day, month and weekday: “30 2 * * 1” is Mondays at 02:30."),
    )
    next_run = models.DateTimeField(_("next run"), null=True, editable=False)
    is_ad_hoc = models.BooleanField(default=False, editable=False, help_text="Made by the shell or the API.")

    class Meta:
        ordering = ["name"]
        verbose_name = _("crawl source")

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.next_run = self.next_due()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.schedule == Schedule.CRON and not self.cron:
            raise ValidationError({"cron": _("Enter a cron line, or choose another schedule.")})

    def next_due(self) -> datetime | None:
        return (
            next_time(self.cron if self.schedule == Schedule.CRON else self.schedule)
            if self.schedule
            else None
        )

    def open_run(self) -> "tuple[CrawlRun, bool]":
        """Its unfinished run, and whether that is new. The database allows a source only one."""
        return self.runs.get_or_create(ended=None)

    def urls(self) -> list[str]:
        from crawler.parsing.urls import normalize

        return list(dict.fromkeys(filter(None, map(normalize, lines(self.start_urls)))))

    def scope(self) -> Scope:
        return Scope(Reach(self.reach), tuple(lines(self.exclusions))).around(*self.urls())


class RunState(models.TextChoices):
    QUEUED = "queued", _("Waiting to start")
    RUNNING = "running", _("Running")
    STOPPING = "stopping", _("Stopping")
    FINISHED = "finished", _("Finished")
    STOPPED = "stopped", _("Stopped")
    FAILED = "failed", _("Failed")


class Limit(models.TextChoices):
    PAGES = "pages", _("The page budget was reached before the end of the site.")
    BYTES = "bytes", _("The download budget was reached before the end of the site.")


class CrawlRun(models.Model):
    source = models.ForeignKey(CrawlSource, models.CASCADE, related_name="runs", verbose_name=_("source"))
    state = models.CharField(_("state"), max_length=10, choices=RunState, default=RunState.QUEUED)
    started = models.DateTimeField(_("started"), default=timezone.now)
    ended = models.DateTimeField(_("ended"), null=True)
    limit = models.CharField(max_length=10, choices=Limit, blank=True)
    error = models.TextField(blank=True)
    counts = models.JSONField(default=dict, help_text="How many URLs came to each Reason.")
    pages_queued = models.PositiveIntegerField(default=0)
    bytes_received = models.BigIntegerField(default=0)
    # New at each resumption, so that a process which has lost its lock can record nothing more.
    holder = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("crawl run")
        constraints = [
            models.UniqueConstraint(
                fields=["source"], condition=models.Q(ended=None), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"{self.source}, {timezone.localtime(self.started):%Y-%m-%d %H:%M}"

    def get_absolute_url(self) -> str:
        return reverse("admin:crawler_crawlrun_change", args=[self.pk])

    def reasons(self) -> dict[Reason, int]:
        return {reason: self.counts[reason] for reason in Reason if reason in self.counts}

    def totals(self) -> dict[Outcome, int]:
        totals = dict.fromkeys(Outcome, 0)
        for reason, count in self.reasons().items():
            totals[reason.outcome] += count
        return totals

    def summary(self) -> str:
        totals = self.totals()
        pages = totals.pop(Outcome.READ)
        read = ngettext("%s page read", "%s pages read", pages) % f"{pages:,}"
        return ", ".join([read, *(f"{count:,} {outcome.label}" for outcome, count in totals.items())])

    def progress(self) -> tuple[int, int]:
        """The URLs that it has dealt with, and all that it has found so far."""
        done = sum(self.counts.values())
        waiting = self.source.resources.filter(turn__isnull=False, run_id=self.pk)
        return done, done + (0 if self.ended else waiting.count())


class Resource(models.Model):
    """A URL of a source: its place in the current run, and what the last visit learned."""

    source = models.ForeignKey(CrawlSource, models.CASCADE, related_name="resources", db_index=False)
    kind = models.CharField(max_length=8)
    url = models.TextField()

    run_id = models.BigIntegerField(help_text="The last run that reached it.")
    depth = models.PositiveIntegerField(default=0)
    turn = models.PositiveIntegerField(null=True, help_text="Set while it waits. Lower turns go first.")
    fallbacks = models.JSONField(default=list, help_text="Smaller renditions, to try if the URL fails.")

    reason = models.CharField(max_length=24, blank=True)
    location = models.TextField(blank=True)
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    size = models.BigIntegerField(default=0)
    outline = models.JSONField(default=dict, help_text="A document's links, for when it has not changed.")
    sha256 = models.CharField(max_length=64, blank=True)
    original = models.ForeignKey(Original, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "kind", "url"], name="one_resource_a_url")]
        indexes = [models.Index(fields=["source", "turn", "id"], name="waiting_resources")]

    def __str__(self) -> str:
        return self.url


class Sighting(models.Model):
    """A picture or video on a page. Once it has an original, it outlives its crawl source."""

    original = models.ForeignKey(Original, models.SET_NULL, null=True, related_name="sightings")
    file_url = models.TextField(_("file URL"))
    page_url = models.TextField(_("page URL"))
    record = models.JSONField(default=dict)
    passages = models.JSONField(default=list)
    preview_of = models.TextField(blank=True)
    first_seen = models.DateTimeField(_("first seen"), default=timezone.now)
    last_seen = models.DateTimeField(_("last seen"))
    gone = models.DateTimeField(_("gone since"), null=True)
    is_listed = models.BooleanField(
        default=True, help_text="The page names the file, which may yet be missing."
    )

    file = models.ForeignKey(Resource, models.SET_NULL, null=True, related_name="sightings", db_index=False)
    document = models.ForeignKey(Resource, models.SET_NULL, null=True, related_name="shown")

    class Meta:
        verbose_name = _("sighting")
        constraints = [
            models.UniqueConstraint(fields=["file", "document", "page_url"], name="one_sighting_a_page")
        ]

    def __str__(self) -> str:
        return self.page_url


class Event(models.Model):
    """A URL that a run added, skipped, failed at or found gone."""

    run = models.ForeignKey(CrawlRun, models.CASCADE, related_name="events")
    url = models.TextField(_("URL"))
    reason = models.CharField(_("reason"), max_length=24, choices=Reason)
    detail = models.TextField(_("detail"), blank=True)
    original = models.ForeignKey(Original, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = _("crawled URL")
        verbose_name_plural = _("crawled URLs")

    def __str__(self) -> str:
        return f"{self.url}: {Reason(self.reason).label}" + (f" ({self.detail})" if self.detail else "")


def first_item() -> models.Subquery:
    """For annotating a row that names an original with the id of its picture, or of its video's first shot."""
    items = Item.objects.filter(original=models.OuterRef("original")).order_by("shot_start")
    return models.Subquery(items.values("pk")[:1])
