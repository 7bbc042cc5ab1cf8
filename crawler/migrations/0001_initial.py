import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import crawler.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CrawlSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "start_urls",
                    models.TextField(
                        help_text="One a line: web pages, sitemaps, or IIIF manifests and collections.",
                        validators=[crawler.models.validate_start_urls],
                        verbose_name="start URLs",
                    ),
                ),
                (
                    "reach",
                    models.CharField(
                        choices=[
                            ("folder", "Pages in the start URLs’ folders"),
                            ("host", "Pages on the same site"),
                            ("subdomains", "Pages on the same site and its subdomains"),
                        ],
                        default="host",
                        help_text="The pictures on those pages are taken from wherever they are kept.",
                        max_length=12,
                        verbose_name="scope",
                    ),
                ),
                (
                    "exclusions",
                    models.TextField(
                        blank=True,
                        help_text="One a line: URLs that contain this text are not requested. * stands for anything.",
                        verbose_name="leave out",
                    ),
                ),
                (
                    "depth",
                    models.PositiveIntegerField(
                        default=5,
                        help_text="How many links to follow from a start URL. 0 reads the start URLs alone.",
                        validators=[django.core.validators.MaxValueValidator(1000000)],
                        verbose_name="depth",
                    ),
                ),
                (
                    "max_pages",
                    models.PositiveIntegerField(
                        default=5000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="page budget",
                    ),
                ),
                (
                    "max_megabytes",
                    models.PositiveIntegerField(
                        default=5000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="download budget (MB)",
                    ),
                ),
                (
                    "delay",
                    models.FloatField(
                        default=0.25,
                        help_text="Between requests to one host. 0 turns throttling off, for a server of your own.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="pause (seconds)",
                    ),
                ),
                (
                    "allow_private",
                    models.BooleanField(
                        default=False,
                        help_text="Lets the crawl reach this machine and the intranet. Only a superuser can set this.",
                        verbose_name="allow private addresses",
                    ),
                ),
                (
                    "trusted",
                    models.BooleanField(
                        default=False,
                        help_text="Publish what it finds at once, without review.",
                        verbose_name="trusted",
                    ),
                ),
                (
                    "schedule",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Only when asked"),
                            ("0 * * * *", "Every hour"),
                            ("0 3 * * *", "Every night at 03:00"),
                            ("0 3 * * 0", "Every Sunday at 03:00"),
                            ("0 3 1 * *", "On the first of each month at 03:00"),
                            ("cron", "By the cron line below"),
                        ],
                        max_length=20,
                        verbose_name="schedule",
                    ),
                ),
                (
                    "cron",
                    models.CharField(
                        blank=True,
                        help_text="Minute, hour, day, month and weekday: “30 2 * * 1” is Mondays at 02:30.",
                        max_length=100,
                        validators=[crawler.models.validate_cron],
                        verbose_name="cron line",
                    ),
                ),
                ("next_run", models.DateTimeField(editable=False, null=True, verbose_name="next run")),
                (
                    "is_ad_hoc",
                    models.BooleanField(
                        default=False, editable=False, help_text="Made by the shell or the API."
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.collection",
                        verbose_name="collection",
                    ),
                ),
            ],
            options={
                "verbose_name": "crawl source",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="CrawlRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting to start"),
                            ("running", "Running"),
                            ("stopping", "Stopping"),
                            ("finished", "Finished"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("started", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("ended", models.DateTimeField(null=True, verbose_name="ended")),
                (
                    "limit",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pages", "The page budget was reached before the end of the site."),
                            ("bytes", "The download budget was reached before the end of the site."),
                        ],
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("counts", models.JSONField(default=dict, help_text="How many URLs came to each Reason.")),
                ("pages_queued", models.PositiveIntegerField(default=0)),
                ("bytes_received", models.BigIntegerField(default=0)),
                ("holder", models.CharField(blank=True, max_length=300)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="crawler.crawlsource",
                        verbose_name="source",
                    ),
                ),
            ],
            options={
                "verbose_name": "crawl run",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField(verbose_name="URL")),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("read.parsed", "downloaded and read"),
                            ("read.same", "not modified since the last crawl"),
                            ("added.new", "new to the library"),
                            ("added.changed", "a different file at a known address"),
                            ("unchanged.same", "not modified since the last crawl"),
                            ("unchanged.held", "already in the library"),
                            ("skipped.icon", "an icon, logo, spacer or tracking pixel"),
                            ("skipped.preview", "a smaller version of another picture"),
                            ("skipped.deleted", "a librarian took it down or deleted it"),
                            ("skipped.robots", "robots.txt forbids it"),
                            ("skipped.noindex", "the site asks that it not be indexed"),
                            ("skipped.private", "a private, loopback or link-local address"),
                            ("skipped.scope", "redirected out of scope"),
                            ("skipped.type", "not a page, picture or video"),
                            ("skipped.large", "too large"),
                            ("skipped.budget", "the download budget is spent"),
                            ("failed.missing", "not found"),
                            ("failed.http", "the server answered with an error"),
                            ("failed.robots", "robots.txt could not be read, so nothing may be fetched"),
                            ("failed.later", "the server asks for a longer wait than a crawl can give"),
                            ("failed.redirect", "a redirect that leads nowhere"),
                            ("failed.timeout", "the server stalled"),
                            ("failed.connection", "the connection failed"),
                            ("failed.certificate", "a secure connection could not be verified"),
                            ("failed.unreadable", "the file could not be read"),
                            ("gone.removed", "the file is no longer on the server"),
                            ("gone.unlisted", "no crawled page shows it any more"),
                        ],
                        max_length=24,
                        verbose_name="reason",
                    ),
                ),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.original",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="crawler.crawlrun",
                    ),
                ),
            ],
            options={
                "verbose_name": "crawled URL",
                "verbose_name_plural": "crawled URLs",
            },
        ),
        migrations.CreateModel(
            name="Resource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=8)),
                ("url", models.TextField()),
                ("run_id", models.BigIntegerField(help_text="The last run that reached it.")),
                ("depth", models.PositiveIntegerField(default=0)),
                (
                    "turn",
                    models.PositiveIntegerField(
                        help_text="Set while it waits. Lower turns go first.", null=True
                    ),
                ),
                (
                    "fallbacks",
                    models.JSONField(default=list, help_text="Smaller renditions, to try if the URL fails."),
                ),
                ("reason", models.CharField(blank=True, max_length=24)),
                ("location", models.TextField(blank=True)),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("size", models.BigIntegerField(default=0)),
                (
                    "outline",
                    models.JSONField(
                        default=dict, help_text="A document's links, for when it has not changed."
                    ),
                ),
                ("sha256", models.CharField(blank=True, max_length=64)),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.original",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="resources",
                        to="crawler.crawlsource",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_url", models.TextField(verbose_name="file URL")),
                ("page_url", models.TextField(verbose_name="page URL")),
                ("record", models.JSONField(default=dict)),
                ("passages", models.JSONField(default=list)),
                ("preview_of", models.TextField(blank=True)),
                (
                    "first_seen",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="first seen"),
                ),
                ("last_seen", models.DateTimeField(verbose_name="last seen")),
                ("gone", models.DateTimeField(null=True, verbose_name="gone since")),
                (
                    "is_listed",
                    models.BooleanField(
                        default=True, help_text="The page names the file, which may yet be missing."
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="shown",
                        to="crawler.resource",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sightings",
                        to="crawler.resource",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sightings",
                        to="catalog.original",
                    ),
                ),
            ],
            options={
                "verbose_name": "sighting",
            },
        ),
        migrations.AddConstraint(
            model_name="crawlrun",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended", None)), fields=("source",), name="one_run_at_a_time"
            ),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["source", "turn", "id"], name="waiting_resources"),
        ),
        migrations.AddConstraint(
            model_name="resource",
            constraint=models.UniqueConstraint(fields=("source", "kind", "url"), name="one_resource_a_url"),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.UniqueConstraint(
                fields=("file", "document", "page_url"), name="one_sighting_a_page"
            ),
        ),
    ]
