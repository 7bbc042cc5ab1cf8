import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "still",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="attempt",
                        serialize=False,
                        to="catalog.still",
                    ),
                ),
                ("claimed_until", models.DateTimeField()),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("cause", models.TextField(blank=True)),
                (
                    "extractors",
                    models.TextField(help_text="The extractors and versions tried. Others earn a new try."),
                ),
            ],
            options={
                "verbose_name": "picture set aside",
                "verbose_name_plural": "pictures set aside",
            },
        ),
        migrations.CreateModel(
            name="KeywordVector",
            fields=[
                (
                    "keyword",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="vector",
                        serialize=False,
                        to="catalog.keyword",
                    ),
                ),
                ("text", models.TextField()),
                ("version", models.PositiveIntegerField()),
                ("code", models.BinaryField()),
                ("through", models.BigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Watermark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("extractors", models.TextField(unique=True)),
                ("still_id", models.BigIntegerField(default=0)),
                (
                    "deletions",
                    models.BigIntegerField(default=0, help_text="It is raised only if none came meanwhile."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feature",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("extractor", models.CharField(max_length=60)),
                ("version", models.PositiveIntegerField()),
                ("arrays", models.BinaryField(help_text="In the safetensors format.")),
                (
                    "still",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="features",
                        to="catalog.still",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["extractor", "version", "id"], name="features_in_order")],
                "constraints": [
                    models.UniqueConstraint(fields=("still", "extractor", "version"), name="one_feature")
                ],
            },
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("score", models.FloatField(db_index=True)),
                ("settled", models.BooleanField(default=False)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="catalog.item",
                    ),
                ),
                (
                    "keyword",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="catalog.keyword",
                    ),
                ),
            ],
            options={
                "verbose_name": "suggested keyword",
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("item", "keyword"), name="one_suggestion_a_keyword")
                ],
            },
        ),
    ]
