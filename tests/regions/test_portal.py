from urllib.parse import urlsplit

import pytest
from django.http import QueryDict
from playwright.sync_api import expect

from search.clauses.regions import MAX_MARKS
from search.portal.state import Chip, SearchState
from tests import browser
from tests.library import encoded
from tests.regions.drawings import BLUE, GREEN, GREY, RED, YELLOW, figure, painted

LEFT, RIGHT, MIDDLE = (0.25, 0.5), (0.75, 0.5), (0.5, 0.5)
BOTH = painted(GREY, (figure("disc", LEFT, 0.2), RED), (figure("square", RIGHT), BLUE))
OUTLINE, NOTHING, RED_PAINT, BLUE_PAINT = [255, 42, 26, 255], [0] * 4, [210, 44, 44, 255], [51, 102, 204, 255]


@pytest.fixture
def ids(library):
    pictures = {
        "both": BOTH,
        "disc": painted(GREY, (figure("disc"), RED)),
        "square": painted(GREY, (figure("square"), BLUE)),
        "triangle": painted(GREEN, (figure("triangle", angle=-30), YELLOW)),
    }
    added = {name: library.add(picture, title=name).pk for name, picture in pictures.items()}
    library.index()
    return added


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def place(canvas, point):
    box = canvas.bounding_box()
    return box["x"] + point[0] * box["width"], box["y"] + point[1] * box["height"]


def pixel(canvas, point):
    read = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
    return canvas.evaluate(read, point)


def drag(canvas, start, end):
    mouse = canvas.page.mouse
    mouse.move(*place(canvas, start))
    mouse.down()
    mouse.move(*place(canvas, end), steps=3)
    mouse.up()


def searched(page, control=None):
    """Press Search, and give the clause that was sent and the titles that came."""
    with page.expect_navigation():
        (control or button(page.locator("dialog"), "Search")).click()
    [chip] = SearchState.parse(QueryDict(urlsplit(page.url).query)).chips
    return chip.clause, page.locator("#results .title").all_inner_texts()


def edit_chip(page):
    page.locator(".chip summary").click()
    button(page, "Edit").click()


def assert_accessible(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        browser.assert_accessible(page)


def open_sketch(page):
    page.goto("/")
    button(page, "Sketch").click()
    expect(page.locator(".easel")).to_have_css("touch-action", "none")
    return page.locator(".easel canvas")


def test_hover_click_search_and_give_feedback(page, ids):
    page.goto(f"/items/{ids['both']}/")
    button(page, "Pick regions").click()
    overlay = page.locator("canvas.regions")
    expect(overlay).to_have_css("position", "absolute")
    expect(overlay).to_be_visible()
    page.mouse.move(*place(overlay, LEFT))
    assert pixel(overlay, LEFT) != NOTHING == pixel(overlay, RIGHT)
    for point, count in ((LEFT, 1), (RIGHT, 2), (RIGHT, 1)):
        page.mouse.click(*place(overlay, point))
        expect(page.locator(".picked")).to_have_text(f"Regions picked: {count}")
    rim = overlay.evaluate("c => [...c.getContext('2d').getImageData(0, c.height / 2, c.width, 1).data]")
    outlined = [index / len(rim) for index in range(0, len(rim), 4) if rim[index : index + 4] == OUTLINE]
    assert (outlined[0], outlined[-1]) == pytest.approx((0.1, 0.4), abs=0.015)
    page.get_by_role("slider", name="Color").fill("2")
    assert_accessible(page)

    clause, titles = searched(page)
    assert clause["points"] == [pytest.approx(LEFT, abs=0.03)]
    assert clause["weights"] == {"color": 2, "texture": 1, "shape": 1}
    assert titles[:2] == ["both", "disc"]
    expect(page.locator(".outlines polygon")).to_have_count(4)
    expect(page.locator(".why").first).to_contain_text("100%")

    verdicts = page.get_by_role("group", name="triangle")
    for name in ("Unlike this color", "Like this color", "Unlike this shape", *["Like this texture"] * 2):
        button(verdicts, name).click()
    assert_accessible(page)
    clause, _ = searched(page, button(page, "Search again"))
    assert clause["feedback"] == [{"item": ids["triangle"], "color": 1, "shape": -1}]
    expect(page.locator(".chip summary")).to_have_text("Like 1 region, refined by 1 result")
    expect(verdicts.locator("[aria-pressed=true]")).to_have_text(["+", "−"])

    edit_chip(page)
    expect(page.locator(".picked")).to_have_text("Regions picked: 1")
    assert searched(page)[0] == clause
    assert "feedback" not in searched(page, button(page, "Forget the marks"))[0]


def test_the_most_marks_fit_in_a_url_and_the_oldest_gives_way(page, library, ids):
    marks = [{"item": library.add().pk, "color": -1, "texture": n % 2} for n in range(MAX_MARKS)]
    library.index()
    page.goto(SearchState(chips=(Chip({"type": "regions", "item": ids["disc"], "feedback": marks}),)).url())
    lengths = []
    page.on("request", lambda request: lengths.append(len(request.url)))
    button(page.get_by_role("group", name="disc"), "Like this shape").click()
    clause, titles = searched(page, button(page, "Search again"))
    assert clause["feedback"] == [*marks[1:], {"item": ids["disc"], "shape": 1}]
    assert "disc" in titles
    assert max(lengths) < 2000


def test_pick_a_region_of_an_upload_by_keyboard(page, ids):
    page.goto("/")
    button(page, "Regions").click()
    file = {
        "name": "a.png",
        "mimeType": "image/png",
        "buffer": encoded(painted(GREY, (figure("square", LEFT), BLUE))),
    }
    page.locator("dialog [type=file]").set_input_files(file)
    page.get_by_role("checkbox", name="Region 1").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    expect(page.get_by_role("checkbox", name="Region 2")).to_be_checked()
    for name in ("Color", "Texture", "Shape"):
        page.get_by_role("slider", name=name).press("Home")
    button(page.locator("dialog"), "Search").click()
    expect(page.locator("dialog [role=alert]")).to_contain_text("cannot all be 0")
    page.get_by_role("slider", name="Color").press("End")
    assert set(searched(page)[1][:2]) == {"both", "square"}


def test_every_painting_tool_and_coming_back_to_the_sketch(page, ids):
    canvas = open_sketch(page)
    button(page.locator("dialog"), "Search").click()
    expect(page.locator("dialog [role=alert]")).to_contain_text("The sketch is empty")
    assert_accessible(page)

    def use(*names):
        for name in names:
            page.locator("dialog").get_by_text(name, exact=True).click()

    button(page, "Blue").click()
    for tool, corner, side in (
        ("Rectangle", BLUE_PAINT, BLUE_PAINT),
        ("Ellipse", NOTHING, BLUE_PAINT),
        ("Triangle", NOTHING, NOTHING),
    ):
        use(tool)
        drag(canvas, (0.3, 0.25), (0.7, 0.75))
        assert [pixel(canvas, point) for point in (MIDDLE, (0.32, 0.27), (0.32, 0.5))] == [
            BLUE_PAINT,
            corner,
            side,
        ]
        button(page, "Undo").click()
        assert pixel(canvas, MIDDLE) == NOTHING

    use("Ellipse", "Leaves")
    drag(canvas, (0.3, 0.25), (0.7, 0.75))
    assert len({tuple(pixel(canvas, (x, 0.5))) for x in (0.4, 0.5, 0.6)}) == 3
    use("Fill", "Plain")
    button(page, "Red").click()
    drag(canvas, MIDDLE, MIDDLE)
    assert [pixel(canvas, (x, 0.5)) for x in (0.2, 0.4, 0.6)] == [NOTHING, RED_PAINT, RED_PAINT]
    use("Eraser")
    drag(canvas, (0.5, 0.1), (0.5, 0.9))
    assert pixel(canvas, MIDDLE) == NOTHING
    page.keyboard.press("Control+z")
    button(page, "Clear").click()
    assert pixel(canvas, (0.4, 0.5)) == NOTHING
    button(page, "Undo").click()
    assert set(searched(page)[1][:2]) == {"both", "disc"}

    edit_chip(page)
    expect(canvas).to_be_visible()
    assert (pixel(canvas, MIDDLE), pixel(canvas, (0.1, 0.1))) == (pytest.approx(RED_PAINT, abs=4), NOTHING)


def test_paint_by_keyboard(page, ids):
    canvas = open_sketch(page)
    button(page, "Blue").click()
    page.get_by_role("radio", name="Brush").press("ArrowRight")
    for key in ("Tab", "Space", *["ArrowRight"] * 10, *["ArrowUp"] * 13, "Space"):
        page.keyboard.press(key)
    assert pixel(canvas, (0.7, 0.2)) == BLUE_PAINT
    assert set(searched(page)[1][:2]) == {"both", "square"}


def test_paint_by_touch_on_a_phone(page, ids):
    page.set_viewport_size({"width": 360, "height": 740})
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    canvas = open_sketch(page)
    for kind, points in (("Start", [LEFT]), ("Move", [MIDDLE]), ("Move", [(0.5, 0.9)]), ("End", [])):
        touches = [dict(zip("xy", place(canvas, point), strict=True)) for point in points]
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(button(page, "Undo")).to_be_enabled()
    assert [pixel(canvas, point)[3] for point in ((0.4, 0.5), (0.5, 0.8), RIGHT)] == [255, 255, 0]
    assert_accessible(page)
    assert len(searched(page)[1]) == 4
    assert_accessible(page)
