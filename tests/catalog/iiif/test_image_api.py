import io
import math
import threading

import httpx
import numpy as np
import pytest
from django.core.files.storage import default_storage
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from catalog.iiif import building, service
from catalog.iiif.grid import TILE
from catalog.iiif.parameters import BadParameter, ImageRequest
from catalog.iiif.service import ImageService
from catalog.images.names import pyramid_name
from catalog.models import Item, State
from tests.library import encoded, plain, sample


def photograph(width, height):
    return Image.fromarray(sample("chelsea.png")).resize((width, height), Image.Resampling.BICUBIC)


def fetch(client, item, parameters):
    response = client.get(f"/iiif/3/{item.pk}/{parameters}")
    assert response.status_code == 200, response.content
    return Image.open(io.BytesIO(response.content))


def difference(first, second):
    assert first.size == second.size
    return np.abs(np.asarray(first.convert("RGB"), dtype=int) - np.asarray(second.convert("RGB"))).mean()


def has_pyramid(item):
    return default_storage.exists(pyramid_name(item.stills.get().key))


def parse(width, height, parameters):
    return ImageRequest.parse(ImageService(1, "", "", width, height), *parameters.split("/"))


@pytest.mark.parametrize(
    ("parameters", "region", "size"),
    [
        ("full/max", (0, 0, 300, 200), (300, 200)),
        ("square/max", (50, 0, 250, 200), (200, 200)),
        ("125,15,200,200/max", (125, 15, 300, 200), (175, 185)),
        ("pct:41.6,7.5,66.6,100/max", (125, 15, 300, 200), (175, 185)),
        ("full/150,", (0, 0, 300, 200), (150, 100)),
        ("full/,150", (0, 0, 300, 200), (225, 150)),
        ("full/pct:50", (0, 0, 300, 200), (150, 100)),
        ("full/225,100", (0, 0, 300, 200), (225, 100)),
        ("full/!225,100", (0, 0, 300, 200), (150, 100)),
        ("full/^!360,360", (0, 0, 300, 200), (360, 240)),
        ("full/^pct:120", (0, 0, 300, 200), (360, 240)),
    ],
)
def test_the_specifications_examples(parameters, region, size):
    asked = parse(300, 200, f"{parameters}/0/default.jpg")
    assert (asked.region, asked.size) == (region, size)


@pytest.mark.parametrize(
    ("parameters", "field"),
    [
        ("0,0,0,10/max/0/default.jpg", "region"),
        ("300,0,10,10/max/0/default.jpg", "region"),
        ("-1,0,10,10/max/0/default.jpg", "region"),
        ("pct:nan,0,10,10/max/0/default.jpg", "region"),
        ("full/full/0/default.jpg", "size"),
        ("full/301,/0/default.jpg", "size"),
        ("full/pct:100.1/0/default.jpg", "size"),
        ("full/0,/0/default.jpg", "size"),
        ("full/!0,5/0/default.jpg", "size"),
        ("full/^60000,60000/0/default.jpg", "size"),
        (f"full/{'9' * 5000},/0/default.jpg", "size"),
        ("full/max/45/default.jpg", "rotation"),
        ("full/max/450/default.jpg", "rotation"),
        ("full/max/0/sepia.jpg", "quality"),
        ("full/max/0/default.exe", "format"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_parameter_is_named(parameters, field):
    with pytest.raises(BadParameter) as refusal:
        parse(300, 200, parameters)
    assert refusal.value.field == field


@given(
    st.integers(1, 200_000),
    st.integers(1, 2500),
    st.sampled_from(["max", "^max", "^!99999,99999", "!1,1", "1,", ",1"]),
    st.sampled_from(["full", "square", "0,0,7,9999"]),
)
def test_no_answer_exceeds_the_limits_and_the_canonical_form_means_the_same(width, height, size, region):
    picture = ImageService(1, "", "", width, height)
    try:
        asked = ImageRequest.parse(picture, region, size, "!90", "default.png")
    except BadParameter:
        assert size == ",1"
        return
    assert min(asked.size) >= 1
    assert math.prod(asked.size) <= picture.information("")["maxArea"] <= service.MAX_AREA
    assert max(asked.size) <= service.MAX_SIDE
    assert ImageRequest.parse(picture, *asked.canonical(picture).split("/")) == asked


@pytest.mark.parametrize("size", [(900, 601), (2501, 1303)])
def test_regions_and_sizes_agree_with_the_original(library, client, size):
    original = photograph(*size)
    item = library.add(encoded(original, "BMP"), "cat.bmp")
    random = np.random.default_rng(0)
    for _ in range(12):
        (left, right), (top, bottom) = (np.sort(random.choice(side + 1, 2, replace=False)) for side in size)
        width, height = (max(int(side * random.uniform(0.1, 1)), 1) for side in (right - left, bottom - top))
        answer = fetch(
            client, item, f"{left},{top},{right - left},{bottom - top}/{width},{height}/0/default.png"
        )
        assert difference(answer, original.resize((width, height), box=(left, top, right, bottom))) < 2.5
    assert difference(fetch(client, item, "full/max/0/default.jpg"), original) < 2


def test_bands_leave_no_seams(library, client):
    item = library.add(encoded(photograph(700, 3000), "BMP"), "tall.bmp")
    whole = fetch(client, item, "full/max/0/default.png")
    scaled = np.asarray(fetch(client, item, "full/601,2222/0/default.png"), dtype=int)
    assert np.abs(scaled - np.asarray(whole.resize((601, 2222), Image.Resampling.BICUBIC))).max() <= 1


def test_every_tile_that_a_viewer_asks_for_shows_its_place(library, client):
    original = photograph(2049, 1100)
    item = library.add(encoded(original, "BMP"), "cat.bmp")
    info = client.get(f"/iiif/3/{item.pk}/info.json").json()
    assert info["tiles"] == [{"width": TILE, "height": TILE, "scaleFactors": [1, 2, 4, 8]}]
    assert info["sizes"][0] == {"width": 257, "height": 138}
    for factor in info["tiles"][0]["scaleFactors"]:
        for left in range(0, 2049, TILE * factor):
            for top in range(0, 1100, TILE * factor):
                across, down = min(TILE * factor, 2049 - left), min(TILE * factor, 1100 - top)
                size = math.ceil(across / factor), math.ceil(down / factor)
                tile = fetch(client, item, f"{left},{top},{across},{down}/{size[0]},{size[1]}/0/default.jpg")
                assert difference(tile, original.resize(size, box=(left, top, left + across, top + down))) < 3


def test_rotation_and_quality(library, client):
    original = photograph(120, 80)
    item = library.add(original)
    turned = original.transpose(Image.Transpose.FLIP_LEFT_RIGHT).transpose(Image.Transpose.ROTATE_270)
    assert difference(fetch(client, item, "full/max/!90/color.png"), turned) < 4
    assert fetch(client, item, "full/max/0/gray.jpg").mode == "L"
    assert fetch(client, item, "full/max/0/bitonal.png").mode == "1"
    assert fetch(client, item, "full/max/0/bitonal.jpg").size == (120, 80)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_full_size_is_upright_and_has_no_position(library, client, orientation):
    from PIL import ImageOps

    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (43.0, 28.0, 2.0)
    file = encoded(photograph(1300, 600), "JPEG", exif=exif)
    item = library.add(file, "turned.jpg")
    answer = fetch(client, item, "full/max/0/default.jpg")
    assert difference(answer, ImageOps.exif_transpose(Image.open(io.BytesIO(file)))) < 2
    assert not answer.getexif()
    assert not fetch(client, item, "0,0,512,512/512,512/0/default.jpg").getexif()


def test_tiles_have_the_previews_colors(library, client):
    deep = Image.fromarray(np.full((20, 1100), 0x8080, np.uint16))
    pale = Image.new("RGBA", (1100, 20), (0, 0, 0, 0))
    pale.paste((255, 255, 255, 255), (1000, 0, 1100, 20))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"_XYZ").replace(b"bXYZ", b"rXYZ").replace(b"_XYZ", b"bXYZ")
    blue = encoded(plain((200, 0, 0), (1100, 20)), icc_profile=swapped)
    for picture, color in [(deep, (128, 128, 128)), (pale, (64, 64, 64)), (blue, (0, 0, 200))]:
        tile = fetch(client, library.add(picture), "0,0,512,20/512,20/0/default.jpg")
        assert tile.getpixel((5, 5)) == pytest.approx(color, abs=3)


def test_a_pyramid_is_made_once_at_first_need_and_goes_with_its_item(library, live_server, monkeypatch):
    built, store = [], building.store_pyramid
    monkeypatch.setattr(
        building, "store_pyramid", lambda picture: (built.append(picture.item), store(picture))
    )
    item = library.add(encoded(photograph(2000, 1500), "JPEG"), "cat.jpg")
    answers = []

    def get(parameters):
        answers.append(
            httpx.get(f"{live_server.url}/iiif/3/{item.pk}/{parameters}/0/default.jpg", trust_env=False)
        )

    get("full/!1024,1024")
    assert not has_pyramid(item)
    viewers = [threading.Thread(target=get, args=[f"{TILE * n},0,512,512/max"]) for n in range(3)]
    for viewer in viewers:
        viewer.start()
    for viewer in viewers:
        viewer.join()
    assert [answer.status_code for answer in answers] == [200] * 4
    assert built == [item.pk]
    name = pyramid_name(item.stills.get().key)
    item.delete()
    assert not default_storage.exists(name)


def test_a_takedown_during_the_build_leaves_no_pyramid(library, client, monkeypatch):
    item = library.add(plain("red", (1100, 20)))
    name, store = pyramid_name(item.stills.get().key), building.store_pyramid

    def overtaken(picture):
        store(picture)
        with default_storage.open(name) as file:
            Item.objects.filter(pk=picture.item).delete()
            default_storage.save(name, file)

    monkeypatch.setattr(building, "store_pyramid", overtaken)
    assert client.get(f"/iiif/3/{item.pk}/full/max/0/default.jpg").status_code != 200
    assert not default_storage.exists(name)


def test_scans_get_their_pyramids_in_the_background(library, monkeypatch):
    monkeypatch.setattr(building, "SCAN_PIXELS", 100_000)
    scan, small = library.add(plain("red", (1100, 100))), library.add(plain("red", (1100, 20)))
    building.build_for_scans()
    assert (has_pyramid(scan), has_pyramid(small)) == (True, False)


def test_a_visitor_is_turned_away_rather_than_queued_for_ever(library, client, monkeypatch, settings):
    from filelock import FileLock

    monkeypatch.setattr(building, "PATIENCE_SECONDS", 0.1)
    item, answers = library.add(plain("red", (1100, 20))), []
    visitor = threading.Thread(
        target=lambda: answers.append(client.get(f"/iiif/3/{item.pk}/full/max/0/default.jpg"))
    )
    with FileLock(settings.CBIRD_HOME / "pyramid-of-picture.lock"):
        visitor.start()
        visitor.join()
    assert (answers[0].status_code, answers[0]["Retry-After"]) == (503, "10")


def test_a_damaged_original_is_not_decoded_again_and_again(library, client, caplog):
    item = library.add(plain("red", (1100, 20)))
    default_storage.delete(item.original.file.name)
    for _ in range(3):
        assert client.get(f"/iiif/3/{item.pk}/full/max/0/default.jpg").status_code == 500
    assert caplog.text.count("its original is missing") == 1


def test_the_protocols_headers(library, client):
    item = library.add(plain("red"))
    base = f"/iiif/3/{item.pk}"
    assert client.get(base)["Location"] == f"http://testserver{base}/info.json"
    assert client.get(f"{base}/info.json")["Content-Type"].startswith("application/ld+json;profile=")
    assert (
        client.get(f"{base}/info.json", headers={"Accept": "application/json"})["Content-Type"]
        == "application/json"
    )
    answer = client.get(f"{base}/pct:0,0,100,100/32,/360/color.jpg")
    assert f'{base}/full/32,24/0/default.jpg>;rel="canonical"' in answer["Link"]
    again = client.get(f"{base}/full/32,24/0/default.jpg", headers={"If-None-Match": answer["ETag"]})
    assert again.status_code == 304


@pytest.mark.parametrize("state", [State.REVIEW, State.WITHDRAWN])
def test_only_librarians_see_what_is_unpublished(library, client, admin_client, state):
    item = library.add(state=state)
    for ending in ("", "/info.json", "/manifest", "/full/max/0/default.jpg", "/full/bad/0/default.jpg"):
        hidden, absent = (client.get(f"/iiif/3/{number}{ending}") for number in (item.pk, 10**30))
        assert (hidden.status_code, hidden.content) == (404, absent.content)
    assert admin_client.get(f"/iiif/3/{item.pk}/full/max/0/default.jpg").status_code == 200
