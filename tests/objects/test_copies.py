import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.object_sets import EDITS
from tests.library import as_base64, encoded, plain
from tests.objects.scenes import photograph


def copies_of(picture, *saving, **options):
    return {"type": "copies", "image": as_base64(encoded(picture, *saving, **options))}


def test_each_kind_of_copy_finds_its_original_and_is_found_by_it(library):
    original, rng = photograph("astronaut.png", (420, 360)), np.random.default_rng(0)
    item = library.add(original, "original.png")
    library.add(photograph("chelsea.png"))
    library.index()
    edited = {name: edit(original, rng) for name, edit in EDITS.items()}
    edited["turned"] = original.transpose(Image.Transpose.ROTATE_90)
    edited["all"] = ImageOps.mirror(EDITS["captioned"](ImageOps.scale(edited["cropped"], 0.6), rng)).convert(
        "L"
    )
    for name, copy in edited.items():
        assert library.names(copies_of(copy, "JPEG", quality=40)) == ["original.png"], name
    for name, copy in edited.items():
        library.add(encoded(copy, "JPEG", quality=40), f"{name}.jpg")
    library.index()
    hits = {hit["name"]: hit for hit in library.search({"type": "copies", "item": item.pk})}
    assert list(hits)[0] == "original.png"  # noqa: RUF015
    assert set(hits) == {"original.png", *(f"{name}.jpg" for name in edited)}
    assert hits["halved.jpg"]["matches"][0]["scale"] == pytest.approx(0.5, abs=0.01)


def test_another_view_of_the_same_thing_is_no_copy(library):
    original = photograph("astronaut.png", (400, 400))
    view = np.array([[1, 0.03, -8], [0.02, 1, -5], [2e-4, 0, 1]])
    library.add(cv2.warpPerspective(np.array(original), view, (360, 360)), "view.png")
    library.index()
    assert library.names(copies_of(original)) == []
    assert library.names(copies_of(original) | {"type": "object"}) == ["view.png"]


def test_pages_of_one_book_are_not_copies_of_each_other(library):
    def page(seed):
        rng, sheet = np.random.default_rng(seed), Image.new("L", (600, 800), 240)
        for line in range(44):
            text = "".join(rng.choice(list("etaoinshrdlucmfwyp    "), 110))
            ImageDraw.Draw(sheet).text((60, 70 + 15 * line), text, 20, ImageFont.load_default(12))
        ImageDraw.Draw(sheet).rectangle((540, 0, 600, 800), 240)
        return sheet

    for seed in range(3):
        library.add(page(seed), f"page-{seed}.png")
    library.index()
    assert library.names(copies_of(ImageOps.scale(page(1), 0.7), "JPEG", quality=50)) == ["page-1.png"]


def test_the_same_pixels_need_no_keypoints(library):
    y, x = np.mgrid[:200, :300]
    pictures = {
        "slope.png": np.uint8(x * 0.6 + y * 0.3),
        "hill.png": np.uint8(220 * np.sin(x / 96)),
        "tiny.png": np.array(photograph("coffee.png", (16, 12))),
    }
    for name, picture in pictures.items():
        library.add(picture, name)
    library.index()
    for name, picture in pictures.items():
        assert library.names(copies_of(picture, "TIFF")) == [name]
    assert "flat color" in library.refusal(copies_of(plain("red")))[1]
