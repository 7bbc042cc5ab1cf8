from django.apps import AppConfig
from django.db.models.signals import post_migrate

from catalog.signals import items_changed


class SearchConfig(AppConfig):
    name = "search"

    def ready(self) -> None:
        from search.words import sqlite, upkeep

        post_migrate.connect(sqlite.create_index, sender=self)
        items_changed.connect(upkeep.index_items)
