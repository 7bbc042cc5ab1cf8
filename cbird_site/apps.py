from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "cbird_site"
