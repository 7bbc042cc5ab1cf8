from datetime import timedelta

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django_q.models import Schedule

from catalog.admin import actions, listing
from catalog.curation import batches, operations, roles
from catalog.curation.duplicates import groups, record_pairs
from catalog.curation.writing import read_values
from catalog.ingest.batch import ingest_paths
from catalog.models import Batch, Collection, Failure, Item, State, Tombstone, Video
from cbird_site.tasks import install_schedules
from features.models import MAX_TRIES, Attempt
from tests.desk import PASSWORD, form_values, librarian, run_queued_tasks
from tests.library import encoded, plain

ITEMS = "/admin/catalog/item/"
OWN_PAGES = [f"{ITEMS}{name}/" for name in ("review", "upload", "import", "results", "duplicates")]


def values(item):
    return read_values([item.pk])[item.pk]


def act(client, action, items, query="", **more):
    data = {"action": action, "index": 0, "_selected_action": [item.pk for item in items], **more}
    return client.post(ITEMS + query, data)


def listed(client, query):
    return [item.title for item in client.get(ITEMS + query).context["cl"].result_list]


def test_every_list_makes_as_many_queries_for_more_items(library, client):
    client.force_login(User.objects.create_superuser("root"))
    urls = [reverse("admin:index"), *OWN_PAGES[:-1]] + [
        reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        for model in admin.site._registry
    ]

    def queries_after_adding(count):
        for _ in range(count):
            item = library.add(state=State.REVIEW)
            operations.edit_item(item, {"keywords": [f"k{item.pk}"], "collections": [f"C{item.pk}"]}, None)
            Failure.objects.create(location=f"/{item.pk}", cause="it is empty")
            Video.objects.create(original=library.add().original)
            operations.take_down([library.add().pk], None, "Asked for")
            batches.gather([item.pk], None)
        counts = {}
        for url in urls:
            client.get(url)
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            counts[url] = len(queries)
        return counts

    assert queries_after_adding(2) == queries_after_adding(4)


def test_the_desk_is_closed_to_visitors_and_to_staff_without_a_role(library, client):
    item = library.add(state=State.REVIEW)
    batch = batches.gather([item.pk], None)
    urls = [ITEMS, f"{ITEMS}{item.pk}/change/", batch.get_absolute_url(), *OWN_PAGES]
    assert {client.get(url).url.split("?")[0] for url in urls} == {"/admin/login/"}
    client.force_login(User.objects.create_user("guest", is_staff=True))
    assert {client.get(url).status_code for url in urls} == {403}
    assert item.thumbnail_url[:12] not in client.get("/admin/").text


def test_the_list_searches_sorts_and_filters(library, client):
    librarian(roles.CATALOGUER, client)
    parent = Collection.objects.create(name="Maps")
    child = Collection.objects.create(name="Charts", parent=parent)
    library.add(title="b café", date="1880s", collection=child, state=State.REVIEW)
    library.add(title="C", date="1500/25", collection=parent)
    library.add(title="A", date="c. 1710")
    assert listed(client, "?o=1") == ["A", "b café", "C"]
    assert listed(client, "?o=-3") == ["b café", "A", "C"]
    assert listed(client, "?period=1520-1706") == ["A", "C"]
    assert listed(client, f"?collection={parent.pk}") == ["C", "b café"]
    assert listed(client, "?q=cafes") == ["b café"]
    assert listed(client, '?q="(&period=soon&collection=x') == []


def test_a_long_list_stops_counting_but_can_be_paged_and_selected_whole(library, client, monkeypatch):
    librarian(roles.CURATOR, client)
    items = [library.add() for _ in range(7)]
    monkeypatch.setattr(listing, "COUNTED", 2)
    monkeypatch.setattr(admin.site.get_model_admin(Item), "list_per_page", 1)
    assert "3+ items" in client.get(ITEMS).text
    assert list(client.get(ITEMS + "?p=7").context["cl"].result_list) == items[:1]
    act(client, "withdraw", items[:1], select_across=1)
    assert not Item.objects.published().exists()


def test_a_collection_cannot_lie_inside_itself(library, client):
    librarian(roles.CURATOR, client)
    parent = Collection.objects.create(name="Maps")
    child = Collection.objects.create(name="Charts", parent=parent)
    url = f"/admin/catalog/collection/{parent.pk}/"
    assert (
        "cannot be a part of itself"
        in client.post(url + "change/", {"name": "Maps", "parent": child.pk}).text
    )
    item = library.add(collection=parent)
    client.post(url + "delete/", {"post": "yes"})
    assert (Collection.objects.get().parent, values(item).collections) == (None, {})


def test_two_editors_keep_each_others_changes_and_hear_of_a_clash(library, client):
    librarian(roles.CURATOR, client)
    item = library.add(title="Old", creator="Two\nlines", rights="CC0", keywords=["a", "b, c"])
    url = f"{ITEMS}{item.pk}/change/"
    first = form_values(client.get(url))
    assert client.post(url, first).status_code == 302
    assert not item.revisions.exists()

    client.post(url, first | {"title": "First", "date": "1900", "subject": "a; b, c; d"})
    clash = client.post(url, first | {"title": "Second", "description": "Mine", "subject": "b, c; e"})
    assert "someone changed this to “First”" in clash.text
    assert values(item).fields["description"] == ""
    client.post(url, form_values(clash))
    now = values(item)
    assert [now.fields[name] for name in ("title", "date", "description")] == ["Second", "1900", "Mine"]
    assert set(now.keywords) == {"b, c", "d", "e"}

    client.post(reverse("admin:revert", args=[item.revisions.latest("pk").pk]))
    assert values(item).fields["title"] == "First"
    assert "Second" in client.get(f"{ITEMS}{item.pk}/history/", follow=True).text


def test_a_bad_value_is_shown_at_its_field(library, client):
    librarian(roles.CATALOGUER, client)
    url = f"{ITEMS}{library.add().pk}/change/"
    response = client.post(url, form_values(client.get(url)) | {"page_url": "javascript:alert(1)"})
    assert list(response.context["adminform"].form.errors) == ["page_url"]


def test_a_cataloguer_finds_no_way_to_publish(library, client):
    librarian(roles.CATALOGUER, client)
    item, other = library.add(state=State.REVIEW), library.add(state=State.REVIEW)
    url = f"{ITEMS}{item.pk}/change/"
    client.post(url, form_values(client.get(url)) | {"state": "published", "title": "Saved"})
    assert values(item).fields["title"] == "Saved"
    act(client, "publish", [item])
    client.post(f"{ITEMS}results/", {"action": "publish", "ids": item.pk})
    client.post(
        f"{ITEMS}upload/", {"publish": "on", "files": SimpleUploadedFile("a.png", encoded(plain("red")))}
    )
    sheet = SimpleUploadedFile("s.csv", b"file,publication state\n1.png,published")
    batch = client.post(f"{ITEMS}import/", {"sheet": sheet}).url
    assert "role of curator" in client.post(batch, {"column0": "file", "column1": "state"}, follow=True).text
    client.post(batch, {"apply": ""})

    operations.set_state([other.pk], State.PUBLISHED, None)
    [withdrawal] = operations.withdraw([other.pk], None)
    theirs = batches.gather([item.pk], librarian(roles.ADMINISTRATOR), Batch.Kind.TAKEDOWN)
    refused = [
        client.post(f"{ITEMS}review/", {"state": "published", "ids": item.pk}),
        client.post(reverse("admin:revert", args=[withdrawal.pk])),
        client.post(f"{ITEMS}{item.pk}/take-down/"),
        client.post(theirs.get_absolute_url(), {"reason": "None"}),
    ]
    assert {response.status_code for response in refused} == {403}
    assert (Item.objects.count(), Item.objects.published().count()) == (3, 0)


def test_a_large_batch_runs_in_the_background_and_can_be_undone(library, client, monkeypatch):
    monkeypatch.setattr(batches, "AT_ONCE", 2)
    librarian(roles.CATALOGUER, client)
    old = Collection.objects.create(name="Old")
    items = [library.add(creator="Anon", source="Gift", keywords=["x"], collection=old) for _ in range(3)]
    url = act(client, "edit", items).url
    assert "Nothing would change" in client.post(url, {"placing": "add"}).text
    edit = {"placing": "move", "new_collection": "New", "add_keywords": "y", "remove_keywords": "X"}
    assert "0 of 3" in client.post(url, edit | {"creator": "Hals", "clear_source": "on"}, follow=True).text
    run_queued_tasks()
    assert "3 items were changed" in client.get(url).text
    now = values(items[2])
    assert (now.fields["creator"], now.fields["source"], *now.keywords, *now.collections) == (
        "Hals",
        "",
        "y",
        "New",
    )

    operations.edit_item(items[0], {"creator": "Leyster"}, None)
    undoing = client.post(url, {"undo": ""}).url
    run_queued_tasks()
    assert "1 was left alone" in client.get(undoing).text
    assert [values(item).fields["creator"] for item in items] == ["Leyster", "Anon", "Anon"]


def test_a_batch_goes_on_after_its_worker_is_killed(library, monkeypatch):
    monkeypatch.setattr(batches, "AT_ONCE", 0)
    monkeypatch.setattr(batches, "BATCH", 1)
    batch = batches.gather([library.add().pk for _ in range(3)], None)
    batches.start_edit(batch, batches.Edit({"title": "New"}), "Retitle")

    def die(batch):
        raise SystemExit

    with pytest.raises(SystemExit):
        batches.run(batch, die)
    assert Item.objects.filter(title="New").count() == 1
    batches.resume()
    batch.refresh_from_db()
    assert (batch.stage, batch.changed, Item.objects.filter(title="New").count()) == ("done", 3, 3)


def test_a_running_batch_is_stopped_by_its_owner_and_can_go_on(library, client, monkeypatch):
    monkeypatch.setattr(batches, "AT_ONCE", 0)
    monkeypatch.setattr(batches, "BATCH", 1)
    librarian(roles.CURATOR, client)
    librarian(roles.CATALOGUER, colleague := Client())
    url = act(client, "withdraw", [library.add() for _ in range(3)]).url
    assert colleague.post(url, {"stop": ""}).status_code == 403
    batches.run(Batch.objects.get(), lambda batch: client.post(url, {"stop": ""}))
    run_queued_tasks()
    assert (Batch.objects.get().stage, Item.objects.published().count()) == ("stopped", 2)
    assert "1 item was changed" in client.get(url).text
    client.post(url, {"retry": ""})
    run_queued_tasks()
    assert "finished before it could be stopped" in client.post(url, {"stop": ""}, follow=True).text
    assert (Batch.objects.get().stage, Item.objects.published().count()) == ("done", 0)


def test_actions_apply_to_the_best_of_a_visual_search(library, client):
    librarian(roles.CURATOR, client)
    red, _, hidden = library.add(plain("red")), library.add(plain("blue")), library.add(plain("#f80000"))
    operations.withdraw([hidden.pk], None)
    library.index()
    query = '?clause={"type":"color_amounts","colors":[{"color":"%23ff0000","share":1}]}'
    assert f"{ITEMS}results/?s=" in client.get("/search/" + query).text
    assert "results/" not in Client().get("/search/" + query).text
    url = client.post(
        f"{ITEMS}results/{query}&unpublished=1", {"action": "edit", "scope": "best", "best": 2}
    ).url
    client.post(url, {"placing": "add", "add_keywords": "crimson"})
    assert set(Item.objects.filter(keywords__text="crimson")) == {red, hidden}


def test_a_takedown_needs_a_reason_and_can_be_lifted(library, client):
    librarian(roles.ADMINISTRATOR, client)
    item = library.add()
    url = client.post(f"{ITEMS}{item.pk}/take-down/").url
    client.post(url, {"reason": " "})
    assert Item.objects.exists()
    assert "1 item was taken down" in client.post(url, {"reason": "Privacy"}, follow=True).text
    stone = Tombstone.objects.get(item_id=item.pk, who="administrator", reason="Privacy")
    client.post("/admin/catalog/tombstone/", {"action": "lift", "index": 0, "_selected_action": stone.pk})
    assert not Tombstone.objects.exists()


def test_exports_hold_the_selection(library, client, monkeypatch):
    librarian(roles.CATALOGUER, client)
    chosen, _ = library.add(title="Chosen"), library.add(title="Other")
    [_header, row] = b"".join(act(client, "csv", [chosen]).streaming_content).decode().splitlines()
    assert row.startswith('"1.png","Chosen"')
    assert b"".join(act(client, "xlsx", [chosen]).streaming_content).startswith(b"PK")
    monkeypatch.setattr(actions, "MAX_ROWS", 1)
    assert "Select fewer" in client.get(act(client, "xlsx", [chosen]).url).text


def test_the_dashboard_sees_workers_that_keep_their_schedules(library, client):
    librarian(roles.CATALOGUER, client)
    install_schedules()
    assert "Not running" not in client.get("/admin/").text
    Schedule.objects.update(next_run=timezone.now() - timedelta(minutes=5))
    assert "Not running" in client.get("/admin/").text


def test_the_dashboard_names_failures_and_retries_them(library, client, tmp_path):
    librarian(roles.CATALOGUER, client)
    (path := tmp_path / "late.png").write_bytes(b"")
    ingest_paths([path], collection_name="Scans", state=State.PUBLISHED, workers=1)
    still = library.add().stills.get()
    Attempt.objects.create(still=still, tries=MAX_TRIES, cause="it crashed", claimed_until=timezone.now())
    text = client.get("/admin/").text
    assert all(words in text for words in ("late.png", "it is empty", "it crashed", "Not running"))
    path.write_bytes(encoded(plain("red")))
    for kind in ("files", "features"):
        client.post(f"{ITEMS}retry/", {kind: ""})
    run_queued_tasks()
    assert (Failure.objects.count(), Attempt.objects.count()) == (0, 0)
    assert Item.objects.get(collections__name="Scans").state == State.REVIEW


def test_pairs_form_groups_that_are_merged_or_kept(library, client):
    librarian(roles.CURATOR, client)
    a, b, c, d, e = (library.add(plain("red", (side, side))) for side in (10, 30, 20, 11, 12))
    pairs = [(a.pk, b.pk), (c.pk, b.pk), (d.pk, e.pk)]
    record_pairs(pairs)
    assert groups(10)[0] == [[b, c, a], [e, d]]
    assert groups(10, after=groups(1)[1])[0] == [[e, d]]
    client.post(
        f"{ITEMS}duplicates/", {"merge": "", "ids": [a.pk, b.pk, c.pk], "keeper": b.pk, "apart": c.pk}
    )
    client.post(f"{ITEMS}duplicates/", {"keep": "", "ids": [d.pk, e.pk]})
    record_pairs(pairs)
    assert groups(10)[0] == []
    assert Item.objects.get(state=State.WITHDRAWN) == a


def test_an_administrator_gives_roles_but_cannot_rise(library, client):
    me, root = librarian(roles.ADMINISTRATOR, client), User.objects.create_superuser("root")
    new = {"username": "kim", "password1": PASSWORD, "password2": PASSWORD, "role": roles.CURATOR}
    client.post("/admin/auth/user/add/", new | {"is_superuser": "on"})
    kim = User.objects.get(username="kim")
    assert (kim.is_staff, kim.is_superuser, kim.has_perm(roles.PUBLISH)) == (True, False, True)
    assert Client().login(username="kim", password=PASSWORD)
    client.post(
        f"/admin/auth/user/{kim.pk}/change/", {"username": "kim", "is_active": "on", "role": "Cataloguer"}
    )
    assert [group.name for group in kim.groups.all()] == [roles.CATALOGUER]
    client.post(f"/admin/auth/user/{me.pk}/change/", {"username": "me", "role": roles.CATALOGUER})
    assert User.objects.get(username="me").has_perm(roles.TAKE_DOWN)
    assert client.get(f"/admin/auth/user/{root.pk}/change/").status_code == 200
    assert client.post(f"/admin/auth/user/{root.pk}/password/", new).status_code == 403


def test_a_takedown_names_what_it_will_delete(library, client, monkeypatch):
    monkeypatch.setattr("catalog.admin.batches.GLIMPSE", 1)
    librarian(roles.ADMINISTRATOR, client)
    items = [library.add(title="Mill") for _ in range(3)]
    page = client.get(act(client, "take_down", items).url).text
    assert any(f'<li>Mill <span class="hint">{item.name}</span>' in page for item in items)
    assert "and 2 more" in page
