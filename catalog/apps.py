from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class CatalogConfig(AppConfig):
    name = "catalog"
    verbose_name = _("Catalogue")

    def ready(self) -> None:
        from catalog import feed, receivers  # noqa: F401
        from catalog.curation.roles import install_roles
        from catalog.video import receivers as video_receivers  # noqa: F401

        post_migrate.connect(install_roles)
