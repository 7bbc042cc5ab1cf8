from django.db import migrations


class Migration(migrations.Migration):
    """With this index a filter reads a collection's items in one run. The table has no model to declare it on."""

    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.RunSQL(
            "CREATE INDEX members_by_collection ON catalog_item_collections (collection_id, item_id)",
            "DROP INDEX members_by_collection",
        )
    ]
