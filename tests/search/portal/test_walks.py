"""Each kind of whole-picture search, from the home page to a right result."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import assert_accessible
from tests.library import encoded, sample

expect.set_options(timeout=60_000)


def titles(page):
    return page.locator("#results .title")


def open_tool(page, name):
    page.locator(".tool-buttons").get_by_role("button", name=name).click()
    return page.get_by_role("dialog")


def submit(dialog):
    with dialog.page.expect_navigation():
        dialog.get_by_role("button", name="Search", exact=True).click()


def test_blue_top_and_airplane_then_negated_and_removed(gallery, page):
    page.goto("/")
    page.get_by_label("Search", exact=True).fill("airplanes ")
    dialog = open_tool(page, "Layout")
    dialog.get_by_role("button", name="Blue", exact=True).click()
    for column in range(1, 5):
        dialog.get_by_label(f"Row 1, column {column}").click()
    submit(dialog)
    expect(titles(page)).to_have_text(["Airplane over a meadow", "Airplane over a lake"])
    page.locator(".chip summary").click()
    page.get_by_role("link", name="Leave this out").press("Escape")
    expect(page.locator(".chip .menu")).to_be_hidden()
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Leave this out").click()
    expect(titles(page)).to_have_text(["Airplane over a lake"])
    page.locator(".chip .remove").click()
    expect(titles(page)).to_have_count(2)
    page.go_back()
    expect(titles(page)).to_have_text(["Airplane over a lake"])


def test_colors_and_texture(gallery, page):
    page.goto("/")
    dialog = open_tool(page, "Colors")
    dialog.get_by_role("button", name="Search", exact=True).click()
    expect(dialog.get_by_role("alert")).to_have_text("Pick at least one color.")
    dialog.get_by_role("button", name="Red", exact=True).click()
    dialog.get_by_label("Share, in percent").fill("100")
    submit(dialog)
    expect(titles(page).first).to_have_text("Red <b>square</b>")

    page.goto("/")
    dialog = open_tool(page, "Texture")
    dialog.locator("[name=grid]").select_option("1")
    dialog.get_by_label("Busy").check()
    dialog.get_by_label("Up and down").check()
    dialog.get_by_label("Row 1, column 1").press("Enter")
    submit(dialog)
    expect(titles(page).first).to_have_text("Fence")


def test_an_upload_finds_its_like_in_each_way_and_stays_out_of_the_library(gallery, page, client):
    file = {
        "name": "mine.jpg",
        "mimeType": "image/jpeg",
        "buffer": encoded(sample("coffee.png", 250), "JPEG"),
    }
    for way in ("Looks alike", "Same colors", "Same layout", "Same texture", "Same under any light"):
        page.goto("/")
        dialog = open_tool(page, "Picture")
        dialog.locator("[type=file]").set_input_files(file)
        expect(dialog.get_by_alt_text("Your example")).to_be_visible()
        dialog.get_by_text(re.compile(f"^{way}")).click()
        submit(dialog)
        expect(titles(page).first).to_have_text("Coffee cup")
    assert len(client.get("/api/v1/items/").json()["results"]) == len(gallery)


def test_facets_count_what_they_leave_and_nothing_found_offers_a_way_out(gallery, page):
    page.goto("/search/")
    page.get_by_role("button", name="Narrow down").click()
    page.get_by_role("link", name="Outdoors 2").click()
    expect(titles(page)).to_have_count(2)
    dialog = open_tool(page, "Filter")
    dialog.get_by_label("Rights").fill("cc by")
    submit(dialog)
    page.get_by_role("link", name="Without “In Outdoors” there is 1 result").click()
    expect(titles(page)).to_have_text(["Tabby cat"])


def test_scrolling_brings_every_result_once_and_back_returns_to_the_place(library, page):
    items = [library.add() for _ in range(90)]
    page.goto("/search/")
    while titles(page).count() < len(items):
        page.keyboard.press("End")
    assert sorted(titles(page).all_text_contents()) == sorted(item.name for item in items)
    titles(page).last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(items[-1].name)
    page.go_back()
    expect(titles(page).last).to_be_in_viewport()


def test_deep_zoom_and_the_grid_by_keyboard(gallery, page):
    page.goto("/search/")
    page.locator("#results .picture").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Coffee cup")
    page.get_by_label("Zoom in").click()
    expect(page.locator("#stage.zoomed canvas").first).to_be_visible()


def test_words_and_items_work_without_scripts(gallery, chromium, live_server):
    with chromium.new_context(base_url=live_server.url, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/")
        page.get_by_label("Search", exact=True).fill("animal")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Tabby cat", exact=True).click()
        expect(page.get_by_role("link", name="CC BY 4.0")).to_be_visible()
        page.get_by_role("link", name="More like this", exact=True).click()
        expect(titles(page).first).to_have_text("Tabby cat")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_pages_and_tools_are_accessible_and_fit_the_screen(gallery, page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    item = gallery["Tabby cat"]
    similar = f'/search/?clause={{"type":"similar","item":{item.pk}}}'
    for url in ("/", "/concepts/", "/search/?q=zzzz", item.get_absolute_url(), similar):
        page.goto(url)
        assert_accessible(page)
    for name in ("Picture", "Colors", "Layout", "Texture", "Filter"):
        expect(open_tool(page, name)).to_be_visible()
        assert_accessible(page)
        page.keyboard.press("Escape")


def test_a_mistyped_filter_can_be_mended(gallery, page):
    page.goto("/search/")
    dialog = open_tool(page, "Filter")
    dialog.get_by_label("Rights").fill("cc by")
    dialog.get_by_label("From").fill("soon")
    submit(dialog)
    assert "400" in page.errors.pop()
    page.locator(".chip summary").click()
    page.get_by_role("button", name="Edit").click()
    expect(dialog.get_by_label("From")).to_have_value("soon")
    dialog.get_by_label("From").fill("1900")
    submit(dialog)
    expect(titles(page)).to_have_text(["Tabby cat"])
