import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ItemText",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="text",
                        serialize=False,
                        to="catalog.item",
                    ),
                ),
                ("title", models.TextField()),
                ("keywords", models.TextField()),
                ("minor_keywords", models.TextField()),
                ("creator", models.TextField()),
                ("description", models.TextField()),
                ("other", models.TextField()),
                ("concepts", models.TextField()),
                ("minor_concepts", models.TextField()),
                ("folded_creator", models.TextField()),
                ("folded_rights", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("token", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("added", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
    ]
