"""The real networks, on a few photographs."""

import json

import numpy as np
import psutil
import pytest
from django.core.files.storage import default_storage

from catalog.curation import roles
from catalog.images.names import rendition_name
from catalog.models import Item, Keyword, State, Still
from catalog.models.keywords import keywords_of
from cbird_site.learning import learn, learn_and_suggest
from cbird_site.work import describe_and_index
from features.extractors.learned import describe, describe_batch
from features.learned import client
from features.learned.models import Suggestion
from features.models import Feature, Watermark
from features.pending import set_aside
from features.vision.learned.vectors import cosines
from features.vision.picture import Picture
from tests.browser import assert_accessible
from tests.desk import librarian, sign_in
from tests.library import as_base64, encoded, plain, sample

pytestmark = pytest.mark.usefixtures("models")


def text(words):
    return {"type": "text", "text": words}


def test_words_in_any_language_find_what_nobody_described(library, add):
    ids = add("astronaut", "cat", "coffee", "rocket")
    library.index()
    for words, name in [
        ("a woman in a space suit", "astronaut"),
        ("CAT", "cat"),
        ("eine Tasse Kaffee", "coffee"),
        ("ракета на стартовой площадке", "rocket"),
    ]:
        assert library.ids(text(words))[:1] == [ids[name]], words
    for words in ("giraffe", "a photo of a ship in a storm", "asdfgh", "qzxv " * 900):
        assert library.ids(text(words)) == [], words
    assert len(Feature.objects.filter(extractor="learned").first().arrays) < 6000


def test_text_combines_with_other_clauses_and_hides_the_unpublished(library, add):
    ids = add("left", creator="Ada") | add("right", "coffee") | add("cat", state=State.REVIEW)
    library.index()
    motorcycle = text("a red motorcycle")
    layout = {"type": "color_layout", "item": ids["right"]}
    assert library.ids({"type": "all", "clauses": [motorcycle, layout]}) == [ids["right"], ids["left"]]
    assert library.ids({"type": "all", "clauses": [motorcycle, {"type": "filter", "creator": "Ada"}]}) == [
        ids["left"]
    ]
    assert library.ids({"type": "not", "clause": motorcycle}) == [ids["coffee"]]
    assert library.ids(text("a cat")) == []


def test_the_search_box_puts_records_first_and_operators_keep_to_them(library, add, cbird):
    shown, named = add("cat")["cat"], add("coffee", title="Cat Café")["coffee"]
    library.index()
    hits = library.search({"type": "words", "text": "cat"})
    assert [(hit["id"], hit["why"][0]["clause"]) for hit in hits] == [(named, "keywords"), (shown, "text")]
    assert library.ids({"type": "words", "text": '"cat"'}) == [named]
    assert library.client.get("/search/?q=kitten").content.count(b'class="tile ') == 1
    from_shell = cbird("search", "a tabby kitten", "--json", CBIRD_SEMANTIC="1")
    assert [hit["id"] for hit in json.loads(from_shell.stdout)["results"]] == [shown]


def test_a_library_is_searched_while_it_is_filled_in(library, add):
    ids = add("left", "cat")
    library.index()
    ids |= add("right")
    describe_and_index(1)
    assert library.ids({"type": "similar", "item": ids["left"]}) == [ids["left"], ids["right"], ids["cat"]]
    assert "2 of 3" in library.client.get("/search/?q=motorcycle").content.decode()
    librarian(roles.CATALOGUER, library.client)
    assert (
        "2 of 3 pictures and key frames can be found by what"
        in library.client.get("/admin/").content.decode()
    )
    assert learn(1)
    assert set(library.ids(text("motorcycle"))) == {ids["left"], ids["right"]}


def test_features_of_another_version_are_replaced_and_never_searched(library, add):
    ids = add("cat")
    library.index()
    Feature.objects.filter(extractor="learned").update(version=0)
    Watermark.objects.all().delete()  # as it is for a version that is new
    ids |= add("coffee")
    library.index()
    assert list(Feature.objects.filter(extractor="learned").values_list("version", flat=True)) == [1, 1]
    assert library.ids(text("cat")) == [ids["cat"]]


def test_the_clauses_by_example_use_them(library, add, settings):
    ids = add("astronaut", "cat", "coffee", "left", "right")
    library.index()
    grey = as_base64(np.repeat(sample("motorcycle_right.png", 320)[..., 1:2], 3, axis=2))
    cycles = {ids["left"], ids["right"]}
    for query in (
        {"type": "similar", "image": grey},
        {"type": "similar", "item": ids["left"], "box": [0.1, 0.2, 0.8, 0.7]},
        {"type": "illumination", "image": grey},
        {
            "type": "regions",
            "image": grey,
            "points": [[0.5, 0.55]],
            "feedback": [{"item": ids["cat"], "color": -1}],
        },
    ):
        settings.CBIRD_SEMANTIC = False
        without = library.search(query)
        settings.CBIRD_SEMANTIC = True
        hits = library.search(query)
        assert {hit["id"] for hit in hits[:2]} == cycles, query["type"]
        assert hits[1]["score"] - hits[2]["score"] > without[1]["score"] - without[2]["score"], query["type"]
    assert hits[0]["matches"][0]["box"]

    similar = {"type": "similar", "item": ids["left"]}
    assert library.ids(similar | {"less": [ids["right"]]})[-1] == ids["right"]
    assert set(library.ids(similar | {"more": [ids["cat"]]})[:2]) == {ids["left"], ids["cat"]}
    assert set(library.ids({"type": "object", "item": ids["left"], "box": [0.1, 0.2, 0.8, 0.7]})) == cycles
    assert library.ids({"type": "copies", "image": as_base64(sample("coffee.png", 200))}) == [ids["coffee"]]


def test_a_batch_of_mixed_shapes_gives_what_each_picture_does():
    pictures = [
        Picture(each) for each in (sample("chelsea.png"), sample("astronaut.png"), plain("red", (1, 1)))
    ]
    for picture, batched in zip(pictures, describe_batch(pictures), strict=True):
        for name in ("meaning", "look"):
            assert cosines(batched[name], describe(picture)[name]).item() > 0.999


def test_a_lost_preview_sets_only_its_picture_aside(library, add):
    ids = add("cat", "coffee")
    describe_and_index(1)
    default_storage.delete(rendition_name(Still.objects.get(item=ids["coffee"]).key, "preview"))
    assert learn(1)
    assert [attempt.still.item_id for attempt in set_aside()] == [ids["coffee"]]
    assert library.ids(text("cat")) == [ids["cat"]]


def test_suggested_keywords_wait_for_a_librarian(library, add, page):
    ids = add("cat", "coffee") | add(
        "rocket", keywords=["cat", "espresso", "rocket", "giraffe", "coffee cup"]
    )
    Keyword.objects.filter(text="coffee cup").update(is_banned=True)
    library.index()
    learn_and_suggest(1)
    waiting = Suggestion.objects.open().order_by("item").values_list("item", "keyword__text")
    assert list(waiting.all()) == [(ids["cat"], "cat"), (ids["coffee"], "espresso")]
    assert library.ids({"type": "keywords", "text": "espresso"}) == [ids["rocket"]]
    assert library.client.get("/admin/catalog/item/suggestions/").status_code == 302

    sign_in(page, library, roles.CATALOGUER)
    page.goto("/admin/")
    page.get_by_role("link", name="2 suggested keywords").click()
    assert_accessible(page)
    page.get_by_role("checkbox", name="espresso").check()
    page.get_by_role("button", name="Dismiss the ticked").click()
    page.get_by_role("link", name="Record").click()
    page.get_by_role("group", name="Keywords suggested by the model").get_by_label("cat").check()
    page.get_by_role("button", name="Accept").click()
    page.get_by_text("1 keyword was added.").wait_for()
    assert keywords_of([ids["cat"], ids["coffee"]]) == {ids["cat"]: ["cat"], ids["coffee"]: []}
    assert Item.objects.get(pk=ids["cat"]).revisions.get().who == "cataloguer"

    ids |= add("left")
    Keyword.objects.create(text="motorcycle")
    library.index()
    learn_and_suggest(1)
    assert list(waiting.all()) == [(ids["left"], "motorcycle")]


def test_other_weights_are_refused(tmp_path):
    from transformers import Dinov2Config, Dinov2Model

    from features.vision.learned.networks import SIGLIP, Networks

    Dinov2Model(Dinov2Config(hidden_size=12, num_hidden_layers=1)).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="does not hold the weights of facebook/dinov2-small"):
        Networks(SIGLIP, str(tmp_path))
    with pytest.raises(FileNotFoundError, match="There is no folder"):
        Networks(SIGLIP, str(tmp_path / "missing"))


def test_a_command_starts_its_own_model_process_and_leaves_none(library, cbird, tmp_path):
    client.stop()
    (tmp_path / "1.png").write_bytes(encoded(sample("chelsea.png")))
    home = {"CBIRD_SEMANTIC": "1", "CBIRD_HOME": str(tmp_path / ("long" * 30))}
    assert cbird("ingest", tmp_path / "1.png", **home).stderr == ""
    assert "1 of 1 shown" in cbird("search", "a kitten", **home).stdout
    assert not [
        each
        for each in psutil.process_iter(["cmdline"])
        if home["CBIRD_HOME"] in (each.info["cmdline"] or ())
    ]
