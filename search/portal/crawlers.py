"""What search engines read."""

from datetime import datetime

from django.contrib.sitemaps import Sitemap
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from catalog.models import Item


class ItemSitemap(Sitemap):
    limit = 10_000

    def items(self) -> QuerySet[Item]:
        return Item.objects.published().order_by("pk").only("modified")

    def lastmod(self, item: Item) -> datetime:
        return item.modified

    def get_latest_lastmod(self) -> None:
        """The default would read every item to find it."""


def robots(request: HttpRequest) -> HttpResponse:
    # Searches link to further searches without end.
    lines = ["User-agent: *", "Disallow: /search/", "Disallow: /admin/", "Disallow: /uploads/"]
    sitemap = f"Sitemap: {request.build_absolute_uri('/sitemap.xml')}"
    return HttpResponse("\n".join([*lines, sitemap, ""]), content_type="text/plain")
