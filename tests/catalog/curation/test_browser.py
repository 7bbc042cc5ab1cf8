import base64

import pytest
from playwright.sync_api import expect

from catalog.curation import batches, operations, roles
from catalog.models import Collection, Item, State
from cbird_site.samples import load_samples
from tests.browser import assert_accessible
from tests.desk import run_queued_tasks, sign_in
from tests.library import encoded, plain, sample

ITEMS = "/admin/catalog/item/"
PATIENCE = 60_000
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of Object.entries(files))
    dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (each) => each.charCodeAt(0))], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_dropped_files_are_added_and_their_sheet_imported(library, page):
    sign_in(page, library, roles.CATALOGUER)
    scans = Collection.objects.create(name="Scans")
    page.goto(f"{ITEMS}upload/")
    page.get_by_label("Put them in the collection").select_option(label="Scans")
    files = {
        "1.png": encoded(plain("red")),
        "2.png": encoded(plain("blue")),
        "<b>cut.png": encoded(sample("coffee.png"))[:200],
        "records.csv": "Datei;Title\n1.png;Café\n9.png;None".encode("cp1252"),
    }
    page.evaluate(DROP, {name: base64.b64encode(content).decode() for name, content in files.items()})
    expect(page.get_by_role("status")).to_have_text("4 of 4 files sent, 1 not added.", timeout=PATIENCE)
    expect(page.locator(".failed")).to_contain_text("<b>cut.png")
    assert [item.state for item in scans.items.all()] == [State.REVIEW] * 2
    assert_accessible(page)

    page.get_by_text("Import this spreadsheet").click()
    expect(page.get_by_role("alert")).to_contain_text("not UTF-8")
    page.get_by_label("Encoding").select_option("windows-1252")
    page.get_by_text("Read it again").click()
    page.get_by_label("Datei").select_option(label="File name")
    assert_accessible(page)
    page.get_by_text("Preview the changes").click()
    expect(page.locator("ins")).to_contain_text("Café")
    expect(page.get_by_text("Rows left out (1)")).to_be_visible()
    assert not Item.objects.filter(title="Café").exists()
    assert_accessible(page)
    page.get_by_role("button", name="Change 1 item").click()
    expect(page.get_by_text("1 item was changed")).to_be_visible(timeout=PATIENCE)
    assert Item.objects.get(title="Café").name == "1.png"


def test_the_queue_is_reviewed_by_keyboard(library, page):
    sign_in(page, library, roles.CURATOR)
    for _ in range(5):
        library.add(state=State.REVIEW)
    page.goto(f"{ITEMS}review/")
    # Publish the first; withdraw the second and take that back; enlarge the third and withdraw it there.
    for key in ("p", "w", "u", "ArrowRight", "z", "w", "Escape"):
        page.keyboard.press(key)
    expect(page.locator(".tiles input").nth(3)).to_be_focused()
    for key in ("Space", "ArrowRight", "Space", "p"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("Published: 2", timeout=PATIENCE)
    states = Item.objects.order_by("pk").values_list("state", flat=True)
    assert list(states) == ["published", "review", "withdrawn", "published", "published"]
    assert_accessible(page)


def test_a_range_of_results_is_ticked_and_withdrawn(library, page):
    sign_in(page, library, roles.CURATOR)
    for _ in range(4):
        library.add(title="Mill")
    page.goto("/search/?q=mill")
    page.get_by_text("Work on these results").click()
    page.get_by_text("Tick all or none", exact=True).click()
    page.locator(".tiles img").nth(0).click()
    page.locator(".tiles img").nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("3 items were changed")).to_be_visible(timeout=PATIENCE)
    assert Item.objects.published().count() == 1


def test_a_running_batch_is_stopped(library, page, monkeypatch):
    monkeypatch.setattr(batches, "AT_ONCE", 0)
    sign_in(page, library, roles.CURATOR)
    page.goto(library.client.post(f"{ITEMS}results/", {"action": "withdraw", "ids": library.add().pk}).url)
    assert_accessible(page)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopping")).to_be_visible()
    run_queued_tasks()
    expect(page.get_by_role("button", name="Go on with the rest")).to_be_visible(timeout=PATIENCE)
    assert Item.objects.published().exists()


def test_near_duplicates_are_found_and_merged(library, page):
    sign_in(page, library, roles.CURATOR)
    copy = library.add(encoded(sample("astronaut.png", 260), "JPEG"), keywords=["astronaut"])
    keeper = library.add(sample("astronaut.png"))
    library.add(sample("coffee.png"))
    library.add(plain("white"))
    library.index()
    page.goto(f"{ITEMS}duplicates/")
    page.get_by_role("button", name="Look for near-duplicates").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_queued_tasks()
    expect(page.locator(".group li")).to_have_count(2, timeout=PATIENCE)
    assert_accessible(page)
    page.get_by_role("button", name="Merge").click()
    expect(page.get_by_text("No near-duplicates are waiting")).to_be_visible(timeout=PATIENCE)
    assert Item.objects.get(state=State.WITHDRAWN) == copy
    assert Item.objects.published().get(keywords__text="astronaut") == keeper


def test_one_click_removes_the_samples(library, page):
    sign_in(page, library, roles.ADMINISTRATOR)
    load_samples(1)
    page.goto("/admin/")
    page.get_by_text("Remove the sample pictures").click()
    expect(page.get_by_text("have been removed")).to_be_visible(timeout=PATIENCE)
    assert not Item.objects.exists()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_pages_are_accessible(library, page, scheme, width):
    sign_in(page, library, roles.ADMINISTRATOR)
    item = library.add(state=State.REVIEW, collection=Collection.objects.create(name="Maps"))
    operations.edit_item(item, {"title": "<i>Mill</i>" + "o" * 200}, None)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    draft = library.client.post(f"{ITEMS}results/", {"action": "edit", "ids": item.pk}).url
    others = [f"/admin/catalog/{name}/" for name in ("revision", "collection")]
    for url in [
        "/admin/",
        ITEMS,
        f"{ITEMS}{item.pk}/change/",
        f"{ITEMS}results/?unpublished",
        draft,
        *others,
    ]:
        page.goto(url)
        assert_accessible(page)
