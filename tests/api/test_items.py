"""Writing with a token, paging, and the feed of changes."""

import re
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from catalog.curation import operations
from catalog.models import ApiToken, Collection, Failure, FeedEntry, Item, State
from tests.desk import librarian
from tests.library import encoded, plain

ITEMS = "/api/v1/items/"


def add(client, content=None, **fields):
    return client.post(
        ITEMS, {"file": SimpleUploadedFile("boat.png", content or encoded(plain("red"))), **fields}
    )


def edit(client, item, **fields):
    return client.patch(f"{ITEMS}{item.pk}/", fields, content_type="application/json")


def refusal(response):
    return response.status_code, response.json()["field"]


def test_an_item_is_added_edited_and_withdrawn_under_its_users_name(library, program):
    curator = program("Curator")
    added = add(curator, title="Skiff", keywords=["boat", "Ærø"], collection="Coast", state="published")
    item = Item.objects.get()
    assert (added.status_code, added["Location"]) == (201, f"http://testserver{ITEMS}{item.pk}/")
    assert added.json() == library.client.get(added["Location"]).json()
    assert (added.json()["keywords"], added.json()["collections"]) == (["boat", "Ærø"], ["Coast"])
    again = add(curator, title="Another title")
    assert (again.status_code, again.json()["title"]) == (200, "Skiff")

    edited = edit(
        curator, item, creator="Unknown", keywords=["dinghy"], version=again.json()["version"]
    ).json()
    assert (edited["title"], edited["creator"], edited["keywords"]) == ("Skiff", "Unknown", ["dinghy"])
    assert library.ids({"type": "keywords", "text": "dinghy"}) == [item.pk]
    assert refusal(edit(curator, item, title="Stale", version=again.json()["version"])) == (409, "version")

    assert curator.delete(added["Location"]).status_code == 204
    assert library.client.get(added["Location"]).status_code == 404
    assert curator.get(added["Location"]).json()["state"] == "withdrawn"
    assert [each.who for each in item.revisions.all()] == ["curator"] * 3


def test_a_token_has_its_users_role_and_a_cookie_has_none(library, program, client):
    item, cataloguer = library.add(state=State.REVIEW), program("Cataloguer")
    librarian("Administrator", client)
    for stranger in (client, Client(headers={"Authorization": "Bearer guess"})):
        answers = [add(stranger), edit(stranger, item, title="x"), stranger.get(f"{ITEMS}?state=review")]
        assert [each.status_code for each in (*answers, stranger.delete(f"{ITEMS}{item.pk}/"))] == [401] * 4
    answers = [add(cataloguer, state="published"), edit(cataloguer, item, title="x", state="published")]
    assert [each.status_code for each in (*answers, cataloguer.delete(f"{ITEMS}{item.pk}/"))] == [403] * 3
    assert list(Item.objects.values_list("state", "title")) == [(State.REVIEW, item.title)]
    assert add(cataloguer).json()["state"] == "review"
    assert len(cataloguer.get(f"{ITEMS}?state=review").json()["results"]) == 2
    User.objects.update(is_active=False)
    assert cataloguer.get(ITEMS).status_code == 401


def test_bad_input_names_its_field_and_changes_nothing(library, program):
    item, curator = library.add(), program("Curator")
    operations.take_down([library.add(plain("blue")).pk], None, "A complaint")
    assert refusal(add(curator, b"not a picture")) == (400, "file")
    assert "taken down" in add(curator, encoded(plain("blue"))).json()["detail"]
    assert refusal(add(curator, page_url="javascript:alert(1)")) == (400, "page_url")
    assert refusal(edit(curator, item, title="New", titel="x")) == (400, "titel")
    assert refusal(edit(curator, item, title="New", keywords=["x" * 5000])) == (400, "keywords")
    assert curator.post(ITEMS, {}, CONTENT_LENGTH=str(2**40)).status_code == 413
    assert (Item.objects.get().title, Failure.objects.count()) == (item.title, 0)


def test_a_librarian_makes_and_revokes_only_their_own_tokens(library, client):
    other = ApiToken(user=librarian("Curator"), name="Not theirs")
    other.issue()
    librarian("Cataloguer", client)
    secret = re.search(
        r"cbird_[\w-]+", client.post("/admin/catalog/apitoken/add/", {"name": "Scanner"}).text
    )[0]
    program, listed = (
        Client(headers={"Authorization": f"Bearer {secret}"}),
        client.get("/admin/catalog/apitoken/"),
    )
    assert program.get(f"{ITEMS}?state=review").status_code == 200
    assert [text in listed.text for text in ("Scanner", "Not theirs", secret)] == [True, False, False]
    for token in ApiToken.objects.all():
        client.post(f"/admin/catalog/apitoken/{token.pk}/delete/", {"post": "yes"})
    assert list(ApiToken.objects.all()) == [other]
    assert program.get(ITEMS).status_code == 401


def test_paging_skips_nothing_when_items_go(library, client, django_assert_num_queries):
    maps = Collection.objects.create(name="Maps")
    ids = [library.add(collection=maps).pk for _ in range(4)]
    library.add()
    first = client.get(f"{ITEMS}?limit=2&collection=maps").json()
    operations.withdraw(ids[:1], None)
    second = client.get(first["next"]).json()
    assert ([each["id"] for each in first["results"] + second["results"]], second["next"]) == (ids, None)
    with django_assert_num_queries(3):
        client.get(ITEMS)


def test_changes_bring_a_copy_up_to_date(library, client):
    edited, withdrawn, _same = (library.add() for _ in range(3))
    first = client.get("/api/v1/changes/?limit=2").json()
    last = client.get(first["next"]).json()
    assert (len(first["results"]), len(last["results"]), last["next"]) == (2, 1, None)
    operations.edit_item(edited, {"keywords": ["boat"]}, None)
    operations.withdraw([withdrawn.pk], None)
    library.add(state=State.REVIEW)
    news = client.get("/api/v1/changes/", {"cursor": last["cursor"]}).json()["results"]
    assert [(each["id"], each["deleted"], each["item"] and each["item"]["keywords"]) for each in news] == [
        (edited.pk, False, ["boat"]),
        (withdrawn.pk, True, None),
    ]


def test_changes_since_a_time(library, client):
    library.add()
    FeedEntry.objects.update(changed=datetime(2020, 5, 1, 12, tzinfo=UTC))
    counts = {"2020-05-01": 1, "2020-05-01T14:00:00+02:00": 1, "2020-05-01T12:00:01Z": 0, "0001-01-01": 1}
    assert {
        since: len(client.get(f"/api/v1/changes/?since={since}").json()["results"]) for since in counts
    } == counts
    assert refusal(client.get("/api/v1/changes/?since=yesterday")) == (400, "since")


@pytest.mark.parametrize(
    ("state", "query", "caching"),
    [
        (State.PUBLISHED, "?v=1", "public, max-age=31536000, immutable"),
        (State.PUBLISHED, "", "private, no-cache"),
        (State.REVIEW, "?v=1", "private, no-cache"),
    ],
)
def test_only_a_published_versioned_rendition_is_cached_for_good(library, client, state, query, caching):
    librarian("Cataloguer", client)
    url = f"/items/{library.add(state=state).pk}/stills/0/thumbnail.jpg{query}"
    response = client.get(url)
    assert response["Cache-Control"] == caching
    assert client.get(url, headers={"If-None-Match": response["ETag"]}).status_code == 304


def test_a_request_without_its_last_slash_keeps_its_method(library, program):
    file = SimpleUploadedFile("boat.png", encoded(plain("red")))
    moved = program("Curator").post(ITEMS[:-1] + "?a=1", {"file": file})
    assert (moved.status_code, moved["Location"]) == (308, ITEMS + "?a=1")
    assert refusal(library.client.post("/api/v1/nothing")) == (404, None)


@pytest.mark.parametrize("asked", ["items/?page=2", "items/?cursor=a", "items/?q=boat", "changes/?offset=20"])
def test_another_apis_way_of_paging_is_refused_rather_than_ignored(library, client, asked):
    assert refusal(client.get(f"/api/v1/{asked}")) == (400, re.split("[?=]", asked)[1])
    assert client.get(f"{ITEMS}?_=123").status_code == 200


def test_results_can_be_sorted_by_date(library):
    middle, late, early = (library.add(title="Mill", date=date).pk for date in ("1850", "1900", "c. 1700"))
    mills = {"type": "keywords", "text": "mill"}
    assert library.ids(mills, sort="oldest") == [early, middle, late]
    assert library.ids(mills, sort="newest", offset=1) == [middle, early]
    assert library.refusal(mills, sort="tallest")[0] == "sort"
