import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(auto_now_add=True, verbose_name="when")),
                ("originals", models.PositiveIntegerField(verbose_name="originals checked")),
                ("repaired", models.PositiveIntegerField()),
                ("remaining", models.PositiveIntegerField(verbose_name="differences left")),
                ("report", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "integrity check",
                "ordering": ["-pk"],
                "default_permissions": ("add", "view"),
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_id", models.BigIntegerField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(editable=False, verbose_name="file name")),
                ("width", models.PositiveIntegerField(editable=False)),
                ("height", models.PositiveIntegerField(editable=False)),
                ("shot_start", models.FloatField(editable=False, null=True)),
                ("shot_duration", models.FloatField(editable=False, null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("review", "Waiting for review"),
                            ("published", "Published"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        db_index=True,
                        default="review",
                        max_length=12,
                    ),
                ),
                ("title", models.TextField(blank=True)),
                ("creator", models.TextField(blank=True)),
                (
                    "date",
                    models.TextField(
                        blank=True, help_text="As you would write it: 1889-06-18, c. 1710, 1880s, 1500/25."
                    ),
                ),
                ("description", models.TextField(blank=True)),
                ("contributor", models.TextField(blank=True)),
                ("publisher", models.TextField(blank=True)),
                ("type", models.TextField(blank=True)),
                ("format", models.TextField(blank=True, verbose_name="format or medium")),
                ("identifier", models.TextField(blank=True, db_index=True)),
                ("source", models.TextField(blank=True)),
                ("language", models.TextField(blank=True)),
                ("relation", models.TextField(blank=True)),
                ("coverage", models.TextField(blank=True)),
                ("rights", models.TextField(blank=True)),
                ("source_url", models.URLField(blank=True, max_length=4000, verbose_name="file URL")),
                ("page_url", models.URLField(blank=True, max_length=4000, verbose_name="page URL")),
                ("earliest", models.BigIntegerField(db_index=True, editable=False, null=True)),
                ("latest", models.BigIntegerField(db_index=True, editable=False, null=True)),
                ("added", models.DateTimeField(auto_now_add=True)),
                ("modified", models.DateTimeField(auto_now=True, db_index=True)),
            ],
            options={
                "permissions": [("publish_item", "Can publish and withdraw items")],
            },
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sha256",
                    models.CharField(max_length=64, unique=True, verbose_name="content hash (SHA-256)"),
                ),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("size", models.BigIntegerField(verbose_name="size in bytes")),
                ("media", models.CharField(choices=[("image", "Picture"), ("video", "Video")], max_length=8)),
                ("mime_type", models.CharField(max_length=60, verbose_name="format")),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="What will use it.", max_length=100)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("last_used", models.DateField(editable=False, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
            },
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("who", models.CharField(blank=True, max_length=150)),
                ("time", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("edit", "Batch edit"),
                            ("import", "Spreadsheet import"),
                            ("undo", "Undoing"),
                            ("takedown", "Takedown"),
                            ("duplicates", "Search for near-duplicates"),
                        ],
                        max_length=12,
                    ),
                ),
                ("title", models.TextField(verbose_name="what")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("draft", "Not started"),
                            ("checking", "Checking"),
                            ("checked", "Waiting for approval"),
                            ("applying", "Running"),
                            ("stopping", "Stopping"),
                            ("done", "Done"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="draft",
                        max_length=12,
                    ),
                ),
                ("arguments", models.JSONField(default=dict)),
                ("sheet", models.FileField(blank=True, upload_to="")),
                ("total", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0, verbose_name="items changed")),
                ("skipped", models.PositiveIntegerField(default=0)),
                ("cause", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "batches and imports",
            },
        ),
        migrations.CreateModel(
            name="Collection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("description", models.TextField(blank=True)),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="children",
                        to="catalog.collection",
                        verbose_name="part of",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Concept",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(editable=False, max_length=220, unique=True)),
                ("label", models.CharField(max_length=200)),
                ("definition", models.TextField(blank=True)),
                (
                    "is_own",
                    models.BooleanField(default=True, editable=False, verbose_name="the library's own"),
                ),
                ("is_browsable", models.BooleanField(default=True, editable=False)),
                (
                    "lineage",
                    models.ManyToManyField(editable=False, related_name="kinds", to="catalog.concept"),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="children",
                        to="catalog.concept",
                        verbose_name="broader",
                    ),
                ),
            ],
            options={
                "ordering": ["label", "name"],
            },
        ),
        migrations.CreateModel(
            name="ConceptName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=200)),
                ("key", models.TextField(db_index=True)),
                (
                    "concept",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="names",
                        to="catalog.concept",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("location", models.TextField(unique=True)),
                ("cause", models.TextField()),
                ("last_tried", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "collection",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.collection",
                        verbose_name="meant for",
                    ),
                ),
            ],
            options={
                "verbose_name": "unreadable file",
                "ordering": ["-last_tried"],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="catalog.item",
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("version", models.PositiveSmallIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="collections",
            field=models.ManyToManyField(blank=True, related_name="items", to="catalog.collection"),
        ),
        migrations.CreateModel(
            name="ItemTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(editable=False, max_length=200, verbose_name="word")),
                ("key", models.TextField(db_index=True, editable=False)),
                ("weight", models.FloatField(editable=False)),
                (
                    "is_corrected",
                    models.BooleanField(default=False, editable=False, verbose_name="corrected"),
                ),
                (
                    "concept",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="terms",
                        to="catalog.concept",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="terms",
                        to="catalog.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WordSense",
            fields=[],
            options={
                "verbose_name": "word sense",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("catalog.itemterm",),
        ),
        migrations.CreateModel(
            name="Keyword",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=200)),
                ("caseless", models.TextField(editable=False, unique=True)),
                ("key", models.TextField(db_index=True, editable=False)),
                (
                    "sense",
                    models.CharField(
                        blank=True,
                        help_text="What this word means in every item's keywords, title and description.",
                        max_length=100,
                    ),
                ),
                (
                    "is_banned",
                    models.BooleanField(
                        default=False,
                        help_text="Takes it off every item and keeps it off new ones. Lifting the ban puts it back.",
                        verbose_name="banned",
                    ),
                ),
                ("taken_from", models.JSONField(default=dict, editable=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        help_text="Items get that keyword instead, now and later. A search for this one still finds them.",
                        limit_choices_to=models.Q(("is_banned", False), ("merged_into", None)),
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variants",
                        to="catalog.keyword",
                    ),
                ),
            ],
            options={
                "ordering": ["caseless"],
            },
        ),
        migrations.CreateModel(
            name="ItemKeyword",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("weight", models.FloatField(default=1.0)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_keywords",
                        to="catalog.item",
                    ),
                ),
                (
                    "keyword",
                    models.ForeignKey(
                        limit_choices_to=models.Q(("is_banned", False), ("merged_into", None)),
                        on_delete=django.db.models.deletion.CASCADE,
                        to="catalog.keyword",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="keywords",
            field=models.ManyToManyField(
                related_name="items", through="catalog.ItemKeyword", to="catalog.keyword"
            ),
        ),
        migrations.CreateModel(
            name="Video",
            fields=[
                (
                    "original",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="video",
                        serialize=False,
                        to="catalog.original",
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("uncut", "Waiting to be cut"),
                            ("edited", "Waiting for key frames"),
                            ("ready", "Ready"),
                            ("set aside", "Set aside"),
                        ],
                        db_index=True,
                        default="uncut",
                        max_length=12,
                    ),
                ),
                ("rendition", models.FileField(blank=True, max_length=200, upload_to="")),
                ("playable_type", models.CharField(blank=True, max_length=20)),
                ("damage", models.TextField(blank=True, help_text="What could not be read of the file.")),
                ("failure", models.TextField(blank=True, help_text="Why the last try at cutting it failed.")),
                ("tries", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="original",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="catalog.original",
            ),
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("who", models.CharField(blank=True, max_length=150)),
                ("time", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="revisions",
                        to="catalog.batch",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="catalog.item",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "change",
                "verbose_name_plural": "history",
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("stem", models.TextField(db_index=True, default="", editable=False)),
                ("location", models.TextField(db_index=True, help_text="The path or URL that it came from.")),
                ("stamp", models.CharField(blank=True, editable=False, max_length=60)),
                (
                    "original",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="catalog.original",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("change", "Change"),
                            ("same", "Same"),
                            ("unmatched", "Unmatched"),
                            ("error", "Error"),
                        ],
                        default="change",
                        max_length=12,
                    ),
                ),
                ("item_id", models.BigIntegerField(null=True)),
                ("row", models.PositiveIntegerField(null=True)),
                ("label", models.TextField(blank=True)),
                ("before", models.JSONField(default=dict)),
                ("after", models.JSONField(default=dict)),
                ("message", models.TextField(blank=True)),
                (
                    "claim",
                    models.CharField(
                        blank=True, help_text="Tells a row's repeats from its contradictions.", max_length=40
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="catalog.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Still",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(default=0)),
                (
                    "key",
                    models.CharField(
                        db_index=True, help_text="Names its renditions in storage.", max_length=100
                    ),
                ),
                ("time", models.FloatField(help_text="Seconds into the video.", null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stills", to="catalog.item"
                    ),
                ),
            ],
            options={
                "ordering": ["item_id", "position"],
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("who", models.CharField(blank=True, max_length=150)),
                ("time", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                ("item_id", models.BigIntegerField(unique=True, verbose_name="item")),
                (
                    "sha256",
                    models.CharField(db_index=True, max_length=64, verbose_name="content hash (SHA-256)"),
                ),
                ("name", models.TextField(verbose_name="file name")),
                ("reason", models.TextField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="BarredAddress",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField(db_index=True)),
                (
                    "tombstone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="addresses",
                        to="catalog.tombstone",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FeedEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_id", models.BigIntegerField(db_index=True)),
                ("changed", models.DateTimeField()),
                ("deleted", models.BooleanField(default=False)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feed",
                        to="catalog.collection",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["collection", "changed", "id"], name="feed_in_order")],
            },
        ),
        migrations.CreateModel(
            name="Duplicate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("settled", models.BooleanField(db_index=True, default=False)),
                (
                    "newer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.item"
                    ),
                ),
                (
                    "older",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.item",
                    ),
                ),
            ],
            options={
                "verbose_name": "near-duplicate",
                "constraints": [models.UniqueConstraint(fields=("older", "newer"), name="one_row_a_pair")],
            },
        ),
        migrations.AddConstraint(
            model_name="itemkeyword",
            constraint=models.UniqueConstraint(fields=("item", "keyword"), name="one_keyword_an_item"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                models.Func("title", template="LOWER(SUBSTR(%(expressions)s, 1, 100))"), name="items_by_title"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["earliest", "latest"], name="items_by_period"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("original", "location"), name="one_source_a_location"),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(fields=["batch", "verdict"], name="steps_by_verdict"),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(fields=["batch", "item_id"], name="steps_by_item"),
        ),
        migrations.AddConstraint(
            model_name="still",
            constraint=models.UniqueConstraint(fields=("item", "position"), name="one_still_a_position"),
        ),
    ]
