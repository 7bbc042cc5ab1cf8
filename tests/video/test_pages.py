"""Videos in a browser: grouped hits, the player, the strip, and the librarian's merge and split."""

import pytest
from django.contrib.auth.models import Permission
from playwright.sync_api import expect

from catalog.models import Collection, State
from search.indexes import region_trees
from search.library import Scope, current_library
from search.portal.state import Chip, SearchState, search_url
from search.portal.videos import OnePerVideo
from tests.browser import assert_accessible
from tests.library import as_base64, sample
from tests.video.clips import encode, shot, three_shots
from tests.video.test_shots import add_video, shots_of, spans_of

BY_EXAMPLE = (
    "color_histogram",
    "color_layout",
    "texture",
    "illumination",
    "similar",
    "regions",
    "object",
    "copies",
)


def waits_at(page):
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    return page.locator("video").evaluate("player => player.currentTime")


def test_every_kind_of_search_finds_the_shot(library):
    video = add_video(library)
    library.add(sample("rocket.jpg"))
    library.index()
    for kind in BY_EXAMPLE:
        query = {"type": kind, "image": as_base64(shot("coffee")[10])}
        assert library.ids(query)[0] == shots_of(video)[1].pk, kind


def test_a_videos_hits_share_a_tile_that_leads_to_them_all(library, page):
    shots = shots_of(add_video(library, title="Harbour"))
    library.add(title="Harbour")
    library.index()
    page.goto("/search/?q=harbour")
    expect(page.locator(".tile")).to_have_count(2)
    expect(page.locator(".moments a")).to_have_text(["0:01", "0:02", "2 more shots"])
    assert_accessible(page)
    page.get_by_role("link", name="2 more shots").click()
    expect(page.locator(".tile .shot-time")).to_have_text(["0:00", "0:01", "0:02"])
    expect(page.locator(".tile")).to_have_count(3)

    page.goto(search_url(type="color_histogram", item=shots[2].pk))
    expect(page.locator(".tile .shot-time")).to_have_text(["0:02"])


def test_pages_of_results_never_repeat_a_video(library, monkeypatch):
    first, second = (
        shots_of(add_video(library, frames, name))[0]
        for frames, name in [(three_shots(), "a.mp4"), (three_shots()[::-1], "b.mp4")]
    )
    monkeypatch.setattr("search.portal.results.PAGE", 1)
    pages = [library.client.get("/search/", {"page": number}).context for number in (1, 2)]
    assert [each["answer"].results[0].item for each in pages] == [first, second]
    assert not pages[1]["next_url"]


def test_the_home_page_counts_a_video_once_as_results_do(library):
    films = Collection.objects.create(name="Films", parent=Collection.objects.create(name="Everything"))
    films.items.add(*shots_of(add_video(library)))
    library.add(), library.add(collection=films)
    home = library.client.get("/")
    assert "Search 2 pictures and 1 video by" in home.text
    assert [(card.title, card.detail) for card in home.context["collections"]] == [
        ("Everything", "1 picture and 1 video")
    ]
    assert home.text.count('class="tile ') == library.client.get("/search/").context["answer"].count == 3


def test_a_video_counts_once_among_the_results_beyond_a_shortlist(library, monkeypatch):
    shots, picture = shots_of(add_video(library)), library.add()
    library.add()
    monkeypatch.setattr(region_trees, "TREE_REGIONS", 1)
    library.index()
    clause = OnePerVideo(SearchState(chips=(Chip({"type": "regions", "item": picture.pk}),)))
    hits = clause.run(Scope.of(current_library()).with_shortlist(2))
    assert (len(shots), len(hits.items), hits.unlisted, len(hits.found)) == (3, 1, 2, 3)


def test_an_unpublished_video_cannot_be_looked_into(library):
    hidden = shots_of(add_video(library, title="Secret", state=State.REVIEW))[0]
    assert library.ids({"type": "filter", "video": hidden.pk}) == []
    assert "Secret" not in library.client.get(search_url(type="filter", video=hidden.pk)).text


def test_the_player_waits_at_the_moment_that_matched(library, page):
    frames = shot("coffee") + shot("astronaut", 175, speed=1)
    first, second = shots_of(add_video(library, name="film.avi", content=encode(frames, "avi", "mpeg4")))
    library.index()
    page.goto(search_url(type="illumination", item=second.pk, frame=2))
    expect(page.locator(".shot-time")).to_have_text("0:06")
    page.locator(".tile .picture").click()
    assert waits_at(page) == pytest.approx(second.stills.get(position=2).time, abs=0.01)
    assert_accessible(page)
    page.get_by_role("navigation", name="Shot 2 of 2").get_by_role("link", name="0:00").click()
    expect(page).to_have_url(first.get_absolute_url())
    page.goto(f"{second.get_absolute_url()}?frame=none")
    assert waits_at(page) == pytest.approx(1, abs=0.01)


def test_a_librarian_merges_and_splits(library, page, admin_client, live_server):
    video = add_video(library)
    name, session = next((name, cookie.value) for name, cookie in admin_client.cookies.items())
    page.context.add_cookies([{"name": name, "value": session, "url": live_server.url}])
    page.goto("/admin/catalog/video/")
    page.get_by_role("link", name="film.mp4").click()
    page.get_by_role("checkbox", name="0:00.00").check()
    page.get_by_role("checkbox", name="0:01.00").check()
    page.get_by_role("button", name="Merge the ticked shots").click()
    expect(page.get_by_text("Merged 2 shots.")).to_be_visible()
    page.get_by_label("Begin a new shot at").fill("0:02.5")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_text("Split the shot at 0:02.48.")).to_be_visible()
    assert spans_of(video) == [(0, 2), (2, 0.48), (2.48, 0.52)]
    assert waits_at(page) == pytest.approx(2.48, abs=0.01)


def test_who_may_only_view_cannot_split(library, django_user_model):
    video = add_video(library)
    viewer = django_user_model.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_item"))
    library.client.force_login(viewer)
    url = f"/admin/catalog/video/{video.pk}/change/"
    assert library.client.get(url).status_code == 200
    assert library.client.post(url, {"split": "", "time": "0.5"}).status_code == 403
