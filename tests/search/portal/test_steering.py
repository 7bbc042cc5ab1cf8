from playwright.sync_api import expect

from search.portal.state import search_url
from tests.browser import assert_accessible
from tests.library import sample


def test_results_steer_a_search_for_the_like(library, page):
    names = ("motorcycle_left.png", "motorcycle_right.png", "chelsea.png", "rocket.jpg")
    example, *_ = (library.add(sample(name, 200), title=name).pk for name in names)
    library.index()
    page.goto(search_url(type="similar", item=example))
    titles = page.locator(".tile .title")
    before = titles.all_inner_texts()

    def click(title, link):
        page.locator(".tile", has_text=title).get_by_role("link", name=link).click()

    click(before[1], "Less of this")
    expect(titles.last).to_have_text(before[1])
    click(before[3], "More of this")
    expect(titles.nth(2)).to_have_text(before[2])
    expect(page.get_by_text("Looks alike (+1, −1)")).to_be_visible()
    assert_accessible(page)
    click(before[1], "Undo")
    click(before[3], "Undo")
    expect(titles).to_have_text(before)
