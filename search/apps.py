from django.apps import AppConfig
from django.db.models.signals import post_migrate

from catalog.signals import items_changed


class SearchConfig(AppConfig):
    name = "search"

    def ready(self) -> None:
        from search.words import index, upkeep

        post_migrate.connect(index.create_index, sender=self)
        items_changed.connect(upkeep.index_items)
