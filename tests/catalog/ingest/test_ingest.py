import json

import pytest

from catalog.models import Collection, Failure, Item, Source, State
from tests.library import encoded, plain, sample


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "pictures"
    (folder / "inner").mkdir(parents=True)
    (folder / "tabby_cat.jpg").write_bytes(encoded(sample("chelsea.png"), "JPEG"))
    (folder / "inner" / "COFFEE.PNG").write_bytes(encoded(sample("coffee.png")))
    return folder


def test_a_folder_is_searchable_when_ingest_returns(cbird, folder):
    done = cbird("ingest", folder, "--collection", "Kitchen")
    assert (done.returncode, done.stdout[:7]) == (0, "2 added"), done.stderr
    assert Collection.objects.get(name="Kitchen").items.count() == 2
    assert "tabby_cat.jpg" in cbird("search", "cats").stdout
    answer = json.loads(cbird("search", "--like", folder / "inner" / "COFFEE.PNG", "--json").stdout)
    assert [hit["name"] for hit in answer["results"]] == ["COFFEE.PNG", "tabby_cat.jpg"]


def test_a_second_run_adds_only_what_is_new_and_a_copy_is_a_second_name(cbird, library, folder):
    cbird("ingest", folder, "--review")
    (folder / "whiskers.jpg").write_bytes((folder / "tabby_cat.jpg").read_bytes())
    assert cbird("ingest", folder).stdout.startswith("0 added, 3 already")
    assert list(Item.objects.values_list("state", flat=True)) == [State.REVIEW] * 2
    assert Source.objects.count() == 3
    Item.objects.update(state=State.PUBLISHED)
    assert library.names({"type": "keywords", "text": "whiskers"}) == ["tabby_cat.jpg"]


def test_bad_files_are_named_litter_is_counted_and_the_rest_goes_on(cbird, folder):
    whole = (folder / "tabby_cat.jpg").read_bytes()
    (folder / "cut.jpg").write_bytes(whole[:2000])
    (folder / "empty.png").touch()
    for litter in (".DS_Store", "Thumbs.db", "notes.txt", "._tabby_cat.jpg"):
        (folder / litter).write_text("litter")
    (folder / "inner" / "loop").symlink_to(folder)
    done = cbird("ingest", folder)
    assert done.returncode == 1
    assert "cut.jpg: it is truncated" in done.stderr
    assert "empty.png: it is empty" in done.stderr
    assert "4 skipped (no format that it reads: .db 1, .txt 1)" in done.stdout
    assert (Item.objects.count(), Failure.objects.count()) == (2, 2)

    (folder / "cut.jpg").write_bytes(whole)
    (folder / "empty.png").write_bytes(encoded(plain("red")))
    assert cbird("ingest", folder).returncode == 0
    assert not Failure.objects.exists()


def test_a_missing_path_is_named(cbird, tmp_path):
    done = cbird("ingest", tmp_path / "nowhere")
    assert done.returncode == 1
    assert "nowhere: it cannot be opened" in done.stderr
    assert not Failure.objects.exists()


def test_extreme_pictures_find_themselves_by_every_whole_picture_clause(library):
    pictures = [
        plain("red", (1, 1)),
        plain("white"),
        plain("black"),
        sample("coffee.png")[:40].repeat(50, axis=1),
    ]
    items = [library.add(picture) for picture in pictures]
    library.index()
    for clause in ("similar", "color_histogram", "color_layout", "texture", "illumination"):
        for item in items:
            hits = library.search({"type": clause, "item": item.pk})
            assert all(0 <= hit["score"] <= 1 for hit in hits)
            assert next(hit["score"] for hit in hits if hit["id"] == item.pk) == pytest.approx(
                hits[0]["score"]
            )


def test_an_overlong_collection_name_is_refused_before_anything_is_added(cbird, folder):
    done = cbird("ingest", folder, "--collection", "x" * 201)
    assert (done.returncode, "200 characters" in done.stderr, Item.objects.count()) == (2, True, 0)
