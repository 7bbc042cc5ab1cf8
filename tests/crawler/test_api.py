"""Starting and watching crawls with a token. No worker runs, so a crawl begins only when a test conducts it."""

import pytest
from django.test import Client

from catalog.models import Collection, Item, State
from catalog.models.tokens import ApiToken
from crawler import tasks
from crawler.models import CrawlRun
from tests.crawler.sites import photo
from tests.desk import librarian

CRAWLS = "/api/v1/crawls/"


def client_for(role):
    secret = ApiToken(user=librarian(role), name="Tests").issue()
    return Client(headers={"Authorization": f"Bearer {secret}"})


def post(client, path=CRAWLS, **body):
    return client.post(path, body, content_type="application/json")


def test_a_crawl_is_started_and_watched(library, serve, settings):
    settings.CBIRD_CRAWL_NETWORKS = ["127.0.0.1/32"]
    site = serve({"/": '<img src="a.jpg"><img src="b.jpg"><img src="c.jpg">', "/a.jpg": photo(1)})
    curator, collection = client_for("Curator"), Collection.objects.create(name="Web")
    asked = {"urls": [site.url], "scope": "folder", "exclude": ["c.jpg"], "delay": 0, "collection": "web"}
    started, again = post(curator, **asked), post(curator, **asked)
    assert (started.status_code, again.status_code, again.json()["id"]) == (202, 200, started.json()["id"])

    tasks.conduct_next()
    crawl, item = curator.get(started["Location"]).json(), collection.items.get()
    assert (crawl["state"], crawl["waiting"], item.state) == ("finished", 0, State.REVIEW)
    assert crawl["reasons"] == {"read.parsed": 1, "added.new": 1, "failed.missing": 1}
    assert crawl["totals"] == {"read": 1, "added": 1, "unchanged": 0, "skipped": 0, "failed": 1, "gone": 0}
    (added,) = curator.get(f"{started['Location']}urls/?outcome=added").json()["results"]
    assert (added["url"], added["item"]) == (f"{site.url}/a.jpg", item.pk)
    (seen,) = curator.get(f"/api/v1/items/{item.pk}/sightings/").json()["results"]
    assert (seen["page_url"], seen["gone"]) == (f"{site.url}/", None)

    (source,) = curator.get("/api/v1/crawl-sources/").json()["results"]
    second = post(curator, source=source["id"])
    assert post(curator, f"{second['Location']}stop/").json()["state"] == "stopped"
    newest = curator.get(CRAWLS, {"limit": 1, "source": source["id"]}).json()
    assert newest["results"][0]["id"] == second.json()["id"]
    assert curator.get(newest["next"]).json() == {"results": [crawl], "next": None}
    assert Item.objects.count() == 1


def test_roles_decide_who_starts_and_who_watches(client, source_for, serve):
    source = source_for(serve({}).url)
    cataloguer = client_for("Cataloguer")
    assert (client.get(CRAWLS).status_code, post(client, source=source.pk).status_code) == (401, 401)
    assert (cataloguer.get(CRAWLS).status_code, post(cataloguer, source=source.pk).status_code) == (200, 403)
    assert post(client_for("Administrator"), urls=source.urls(), allow_private=True).status_code == 403
    assert not CrawlRun.objects.exists()


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "body"),
        ({"source": 999}, "source"),
        ({"urls": ["file:///pictures"]}, "urls.0"),
        ({"urls": ["http://museum.test/"], "depth": -1}, "depth"),
        ({"urls": ["http://museum.test/"], "max_pages": 10**12}, "max_pages"),
        ({"urls": ["http://museum.test/"], "delay": "nan"}, "delay"),
        ({"urls": ["http://museum.test/"], "collection": "None"}, "collection"),
        ({"urls": ["http://museum.test/"], "dept": 1}, "dept"),
    ],
)
def test_a_bad_request_names_its_field(library, body, field):
    response = post(client_for("Curator"), **body)
    assert (response.status_code, response.json()["field"]) == (400, field)
