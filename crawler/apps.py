from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class CrawlerConfig(AppConfig):
    name = "crawler"
    verbose_name = _("Web crawls")

    def ready(self) -> None:
        from crawler import receivers  # noqa: F401
