import time

from django.contrib.auth.models import User

from catalog.models import Collection, Item
from cbird_site import samples
from cbird_site.welcome import welcome_path

ACCOUNT = {
    "username": "librarian",
    "password1": "a long shelf of prints",
    "password2": "a long shelf of prints",
}


def test_the_welcome_link_creates_one_librarian_and_then_is_gone(library, client):
    link = welcome_path()
    assert client.post(link[:-2] + "~/", ACCOUNT).status_code == 404
    assert client.post(link, {**ACCOUNT, "password1": "1", "password2": "1"}).status_code == 200
    assert client.post(link, ACCOUNT, follow=True).request["PATH_INFO"] == "/admin/"
    assert client.post(link, {**ACCOUNT, "username": "second"}).status_code == 404
    assert (User.objects.get().is_superuser, welcome_path()) == (True, None)


def test_the_rate_limit_spares_thumbnails_and_ignores_a_claimed_address(
    library, client, settings, monkeypatch
):
    item = library.add()
    settings.CBIRD_REQUESTS_PER_MINUTE = 3
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    answers = [client.get("/api/v1/items/", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60
    assert client.get(item.thumbnail_url).status_code == 200


def test_pages_allow_nothing_inline_or_from_another_host(library, client):
    policy = client.get("/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
    assert client.get("/", headers={"Host": "other.example"}).status_code == 400


def test_samples_load_once_and_one_click_removes_them(library, admin_client):
    samples.load_samples(workers=2)
    assert Item.objects.count() == len(samples.SAMPLES)
    assert library.names({"type": "keywords", "text": "animal"}) != []
    own = library.add()
    assert library.client.post("/admin/samples/remove/").status_code == 302
    assert Item.objects.count() == len(samples.SAMPLES) + 1
    admin_client.post("/admin/samples/remove/")
    assert (list(Item.objects.all()), Collection.objects.count()) == ([own], 0)
    own.delete()
    samples.load_samples(workers=2)
    assert not Item.objects.exists()
