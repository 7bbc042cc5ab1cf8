from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "cbird_site"

    def ready(self) -> None:
        from catalog.signals import work_added
        from cbird_site.tasks import wake_workers

        work_added.connect(wake_workers)
