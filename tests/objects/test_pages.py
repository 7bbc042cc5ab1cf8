import json

from playwright.sync_api import expect

from catalog.models import State
from tests.browser import assert_accessible
from tests.objects.scenes import decoy_book, desk, pink_book, planted

BOX = [245 / 640, 140 / 480, 150 / 640, 200 / 480]


def test_a_dragged_box_leads_to_outlines_and_to_the_three_steps(library, page):
    source = library.add(planted(desk(), pink_book(), (320, 240)), title="Shelf")
    library.add(planted(desk(1), pink_book(), (380, 230), 1.37, 55), title="Desk")
    library.add(planted(desk(2), decoy_book(0), (300, 240)), title="Decoy")
    library.index()
    page.set_default_timeout(180_000)
    page.goto(source.get_absolute_url())
    page.get_by_role("button", name="Find a detail elsewhere").click()
    page.wait_for_function("() => document.querySelector('dialog .frame img')?.naturalWidth")
    frame = page.locator("dialog .frame").bounding_box()
    page.mouse.move(frame["x"] + BOX[0] * frame["width"], frame["y"] + BOX[1] * frame["height"])
    page.mouse.down()
    page.mouse.move(
        frame["x"] + (BOX[0] + BOX[2]) * frame["width"], frame["y"] + (BOX[1] + BOX[3]) * frame["height"]
    )
    page.mouse.up()
    with page.expect_navigation():
        page.get_by_role("dialog").get_by_role("button", name="Search", exact=True).click()
    expect(page.locator(".tile .outlines polygon")).to_have_count(2)
    expect(page.locator(".tile", has_text="Desk")).to_contain_text("scale 1.37, turned 55°")
    assert_accessible(page)

    page.get_by_role("link", name="Why? Desk").click()
    expect(page.locator("main h2")).to_have_text(
        ["1. Color hypothesis", "2. Texture support", "3. Shape verification"]
    )
    expect(page.locator("main")).to_contain_text("suggested scale 1.")
    assert_accessible(page)

    page.get_by_role("link", name="Desk").click()
    page.get_by_role("link", name="Color patches").click()
    expect(page.locator("figure", has_text="#e878a0").first).to_contain_text("mass")
    assert_accessible(page)


def test_the_pages_show_nothing_unpublished_and_refuse_damaged_links(library, client):
    shown = library.add(planted(desk(), pink_book(), (320, 240)))
    other = library.add(desk(3))
    hidden = library.add(planted(desk(1), pink_book(), (300, 200)), state=State.WITHDRAWN)
    library.index()

    def why(item, example, **more):
        clause = json.dumps({"type": "object", "item": example.pk, "box": BOX})
        return client.get(f"/items/{item.pk}/why/", {"clause": clause, **more})

    assert client.get(f"/items/{hidden.pk}/locales/").status_code == 404
    assert why(hidden, shown).status_code == 404
    assert why(shown, hidden).status_code == 400
    assert "was not found" in why(other, shown).text
    for damage in ({"clause": "{"}, {"clause": '{"type": "filter"}'}, {"frame": "x"}, {"frame": "7"}):
        assert why(shown, shown, **damage).status_code == 404
