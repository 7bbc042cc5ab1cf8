"""What every page must satisfy."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """No axe violation, and nothing wider than the screen."""
    page.wait_for_load_state()
    # Preloading would copy style sheets inline, which the pages' policy forbids.
    found = Axe().run(page, options={"preload": False}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], page.url
    fits = (
        "[...document.querySelectorAll('html, dialog')].every(each => each.scrollWidth <= each.clientWidth)"
    )
    assert page.evaluate(fits), page.url
