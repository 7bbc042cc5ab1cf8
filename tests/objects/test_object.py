from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from pytest import approx  # noqa: PT013

from catalog.models import State
from features.vision.objects import retrieval
from features.vision.objects.alignment import Alignment
from features.vision.objects.finding import Sought
from features.vision.picture import Picture
from tests.library import as_base64, encoded, plain
from tests.objects.scenes import decoy_book, desk, middle, photograph, pink_book, planted, toy

METHODS = ("three_step", "keypoints", "best")


def asking(thing, method="best", **more):
    return {"type": "object", "image": as_base64(encoded(thing)), "method": method, **more}


def test_the_pink_book_is_found_among_decoys_of_its_colors(library):
    library.add(encoded(planted(desk(), pink_book(), (380, 230), 1.37, 55), "JPEG", quality=85), "book.jpg")
    for seed in range(5):
        library.add(planted(desk(seed), decoy_book(seed), (300, 240), 1.37, 55 * seed))
    library.index()
    for method in METHODS:
        [hit] = library.search(asking(pink_book(), method))
        [match] = hit["matches"]
        assert hit["name"] == "book.jpg"
        assert match["scale"] == approx(1.37, rel=0.03)
        assert match["rotation"] == approx(55, abs=2)
        assert middle(match) == approx((380, 230), abs=5)
        # The book's top left corner, 75 left of its middle and 100 above, turned and scaled.
        assert np.multiply(match["polygon"][0], (640, 480)) == approx((208.8, 235.6), abs=6)


def test_each_occurrence_is_outlined_even_when_partly_hidden(library):
    scene = planted(planted(desk(), pink_book(), (140, 150), 0.9, -20), pink_book(), (440, 290), 1.2, 160)
    ImageDraw.Draw(scene).rectangle((300, 120, 640, 215), (30, 90, 40))
    library.add(scene)
    library.index()
    for method in METHODS:
        [hit] = library.search(asking(pink_book(), method))
        poses = sorted((match["scale"], match["rotation"]) for match in hit["matches"])
        assert np.array(poses) == approx(np.array([(0.9, -20), (1.2, 160)]), rel=0.06), method


def test_a_plain_cutout_is_found_by_its_opaque_part_and_outlined_by_it(library):
    library.add(planted(photograph("coffee.png"), toy(), (200, 300), 1.5, 200), "toy.png")
    library.add(photograph("rocket.jpg"))
    library.index()
    for method in ("three_step", "best"):
        [hit] = library.search(asking(toy(), method))
        match = hit["matches"][0]
        assert (hit["name"], match["scale"]) == ("toy.png", approx(1.5, rel=0.05))
        assert match["rotation"] == approx(-160, abs=3)
        area = cv2.contourArea(np.float32(match["polygon"]) * np.float32([640, 480]))
        assert area == approx(1.5**2 * (np.array(toy())[..., 3] > 0).sum(), rel=0.1)


def test_scale_compares_the_originals_and_a_box_crops_an_item(library):
    source = library.add(planted(desk(), pink_book(), (320, 240)).resize((2560, 1920)))
    target = library.add(planted(desk(1), pink_book(), (320, 240), 1.25, 30).resize((1280, 960)))
    library.index()
    for method in METHODS:
        box = [245 / 640, 140 / 480, 150 / 640, 200 / 480]
        hits = library.search({"type": "object", "item": source.pk, "box": box, "method": method})
        scales = {hit["id"]: hit["matches"][0]["scale"] for hit in hits}
        assert scales == approx({source.pk: 1, target.pk: 0.625}, rel=0.04), method


def test_keypoints_see_through_perspective_dimness_and_a_cast(library):
    cover = photograph("astronaut.png", (400, 400))
    corners = np.float32([[150, 60], [480, 110], [520, 400], [120, 440]])
    view = cv2.getPerspectiveTransform(np.float32([[0, 0], [400, 0], [400, 400], [0, 400]]), corners)
    seen = cv2.warpPerspective(
        np.array(cover), view, (640, 480), np.array(desk()), borderMode=cv2.BORDER_TRANSPARENT
    )
    library.add((seen * (0.25, 0.2, 0.12) + 30).astype(np.uint8), "dim.png")
    library.add(ImageOps.grayscale(Image.fromarray(seen)), "grey.png")
    library.add(photograph("chelsea.png"))
    library.index()
    hits = library.search(asking(cover))
    assert sorted(hit["name"] for hit in hits) == ["dim.png", "grey.png"]
    for hit in hits:
        assert np.multiply(hit["matches"][0]["polygon"], (640, 480)) == approx(corners, abs=6)


def test_query_expansion_finds_a_view_that_shares_no_keypoint_with_the_example(library, monkeypatch):
    whole = photograph("astronaut.png", (512, 512))
    example = Image.new("RGB", whole.size, "grey")
    example.paste(whole.crop((0, 0, 512, 250)))
    library.add(whole, "whole.png")
    library.add(whole.crop((0, 290, 512, 512)), "bottom.png")
    library.index()
    assert library.names(asking(example, "keypoints")) == ["whole.png", "bottom.png"]
    monkeypatch.setattr("features.vision.objects.retrieval.EXPANSIONS", 0)
    assert library.names(asking(example, "keypoints")) == ["whole.png"]


@pytest.mark.parametrize(
    ("matches", "verified"),
    [([(1.8, 0.3)], 0), ([(1.8, 0.5)], 1), ([(40, 1), (1.8, 0.3)], 1), ([(5, 0.3), (1.8, 0.3)], 2)],
)
def test_a_weak_match_needs_its_shading_to_agree_or_another_view(monkeypatch, matches, verified):
    """Two portraits match with a strength of up to 2. The example's own picture is no other view."""
    alignments = [
        Alignment(picture, np.eye(3), np.zeros((80, 7)), agreement, strength)
        for picture, (strength, agreement) in enumerate(matches)
    ]
    candidates = SimpleNamespace(alignments=lambda patience: alignments, further=lambda first: ())
    monkeypatch.setattr(retrieval, "Candidates", lambda *given: candidates)
    monkeypatch.setattr(retrieval, "EXPANSIONS", 0)
    question = Sought(Picture(np.array(photograph("astronaut.png")))).question
    assert len(retrieval.find_by_keypoints(None, question).verified) == verified


def test_pictures_are_found_from_the_first_on_and_only_while_published(library):
    query = asking(pink_book())
    assert library.ids(query) == []
    library.add(photograph("coffee.png"))
    library.add(plain("red", (1, 1)))
    library.add(photograph("coffee.png", (900, 2)))
    library.add(planted(desk(1), pink_book(), (300, 200)), state=State.WITHDRAWN)
    library.index()
    for method in METHODS:
        assert library.ids(query | {"method": method}) == []
    added = library.add(planted(desk(), pink_book(), (300, 200), 1.1, 10), creator="Li")
    library.index()
    assert library.ids(query) == [added.pk]
    for creator, expected in (("Li", [added.pk]), ("Drew", [])):
        assert (
            library.ids({"type": "all", "clauses": [query, {"type": "filter", "creator": creator}]})
            == expected
        )


@pytest.mark.parametrize("method", METHODS)
def test_a_model_with_nothing_to_match_on_is_told_so(library, method):
    item = library.add(photograph("coffee.png"))
    library.index()
    for thing, cause in (
        (plain("teal", (200, 200)), "too plain"),
        (photograph("coffee.png", (5, 5)), "too small"),
        (photograph("coffee.png", (900, 3)), "too small"),
        (Image.new("RGBA", (80, 80)), "nothing to match on"),
    ):
        field, detail = library.refusal(asking(thing, method))
        assert (field, cause in detail) == ("query.image", True), detail
    speck = {"type": "object", "item": item.pk, "box": [0.5, 0.5, 0.005, 0.005], "method": method}
    assert library.refusal(speck)[0] == "query.box"
