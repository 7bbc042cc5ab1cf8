from django.contrib.sitemaps import views as sitemaps
from django.urls import path

from search.portal import crawlers, facets, home, item, objects, results, tools, uploads
from search.words import views as words

SITEMAPS = {"sitemaps": {"items": crawlers.ItemSitemap}}

urlpatterns = [
    path("", home.home, name="home"),
    path("search/", results.results, name="search"),
    path("search/facets/", facets.facets, name="facets"),
    path("search/tools/<slug:name>/", tools.dialog),
    path("search/completions/", words.complete),
    path("concepts/", words.concept_page, name="concepts"),
    path("concepts/<path:name>/", words.concept_page),
    path("items/<int:item_id>/", item.item_page, name="item"),
    path("items/<int:item_id>/locales/", objects.locales),
    path("items/<int:item_id>/why/", objects.why),
    path("uploads/<slug:token>/<slug:size>.jpg", uploads.upload, name="upload"),
    path("robots.txt", crawlers.robots),
    path("sitemap.xml", sitemaps.index, {**SITEMAPS, "sitemap_url_name": "sitemap"}),
    path("sitemap-<slug:section>.xml", sitemaps.sitemap, SITEMAPS, name="sitemap"),
]
