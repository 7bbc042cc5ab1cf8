import io

import numpy as np
import pytest
from PIL import Image

from catalog.models import State
from search import engine
from search.indexes import region_trees
from tests.library import as_base64, encoded, plain, sample
from tests.regions.drawings import BLUE, GREEN, GREY, RED, YELLOW, figure, painted, pattern, sketch

LEFT, RIGHT, MIDDLE = (0.25, 0.5), (0.75, 0.5), (0.5, 0.5)


def stocked(library, **pictures):
    ids = {name: library.add(picture, f"{name}.png").pk for name, picture in pictures.items()}
    library.index()
    return ids


def ranking(library, **fields):
    return [name.removesuffix(".png") for name in library.names({"type": "regions", **fields})]


def upload(library, picture):
    return library.client.post("/api/v1/uploads/", {"image": io.BytesIO(encoded(picture))}).json()["upload"]


def label_map(library, url):
    response = library.client.get(url)
    assert (response.status_code, response["Content-Type"]) == (200, "image/png")
    return np.array(Image.open(io.BytesIO(response.content)))


@pytest.fixture
def figures(library):
    """Three pictures that share just one quality with a striped red star, and one that shares none."""
    return stocked(
        library,
        none=painted(GREY, (figure("square"), YELLOW)),
        color=painted(GREY, (figure("disc"), RED)),
        texture=painted(GREY, (figure("square"), pattern("stripes", GREEN, angle=90))),
        shape=painted(GREY, (figure("star", radius=0.35, angle=20), BLUE)),
    )


STRIPED_STAR = painted(GREY, (figure("star", radius=0.4), pattern("stripes", RED)))
STAR_QUERY = {"image": as_base64(STRIPED_STAR), "points": [MIDDLE]}


def test_a_click_finds_the_thing_on_any_ground_and_outlines_it(library):
    example = painted(GREEN, (figure("disc", LEFT), RED))
    ids = stocked(
        library,
        example=example,
        ground=painted(GREEN, (figure("square", LEFT), BLUE)),
        thing=painted(BLUE, (figure("disc", RIGHT, 0.2), RED)),
    )
    for source in (
        {"item": ids["example"]},
        {"image": as_base64(example)},
        {"upload": upload(library, example)},
    ):
        itself, thing, _ = library.search({"type": "regions", **source, "points": [LEFT]})
        assert (itself["id"], thing["id"]) == (ids["example"], ids["thing"])
        assert itself["score"] > 0.9
        assert [match["box"] for match in thing["matches"]] == [pytest.approx([0.6, 0.3, 0.3, 0.4], abs=0.02)]
        assert len(thing["matches"][0]["polygon"]) > 8
    assert ranking(library, item=ids["example"], points=[RIGHT])[1] == "ground"
    assert ranking(library, item=ids["example"])[0] == "example"


def test_the_arrangement_of_several_regions_counts(library):
    def scene(red, blue):
        return painted(
            GREY, (figure("square", (red, 0.5), 0.2), RED), (figure("square", (blue, 0.5), 0.2), BLUE)
        )

    stocked(
        library,
        alone=painted(GREY, (figure("square", radius=0.2), RED)),
        apart=scene(0.2, 0.8),
        swapped=scene(0.6, 0.39),
        together=scene(0.5, 0.71),
    )
    query = {"image": as_base64(scene(0.39, 0.6)), "points": [(0.39, 0.5), (0.6, 0.5)]}
    assert ranking(library, **query) == ["together", "swapped", "apart", "alone"]
    assert len(library.search({"type": "regions", **query})[0]["matches"]) == 2


def test_each_weight_alone_finds_its_quality(library, figures):
    for quality in ("color", "texture", "shape"):
        weights = {"color": 0, "texture": 0, "shape": 0, quality: 1}
        assert ranking(library, **STAR_QUERY, weights=weights)[0] == quality


def test_a_verdict_on_one_quality_moves_the_query_in_that_quality(library):
    def thing(shape="disc", color=RED, surface="grain", **place):
        return sketch((figure(shape, **place), pattern(surface, color)))

    changes = {"color": {"color": BLUE}, "texture": {"surface": "stripes"}, "shape": {"shape": "star"}}
    judged = thing("star", BLUE, "stripes", centre=LEFT)
    ids = stocked(
        library, judged=judged, same=thing(), **{name: thing(**each) for name, each in changes.items()}
    )

    def lead(quality, **verdict):
        """How far the picture that shares this quality with the judged one is ahead of the example."""
        feedback = [{"item": ids["judged"], **verdict}]
        hits = library.search(
            {"type": "regions", "item": ids["same"], "points": [MIDDLE], "feedback": feedback}
        )
        scores = {hit["id"]: hit["score"] for hit in hits}
        return scores[ids[quality]] - scores[ids["same"]]

    for quality in changes:
        assert [lead(other, **{quality: 1}) > 0 for other in changes] == [
            other == quality for other in changes
        ]
        assert lead(quality, **{quality: -1}) < 0


def test_a_sketch_asks_only_for_what_is_painted(library):
    stocked(
        library,
        black=plain((0, 0, 0)),
        white=plain((255, 255, 255)),
        red=painted(pattern("grain", GREEN), (figure("triangle"), RED)),
        yellow=painted(pattern("grain", GREEN), (figure("triangle", RIGHT), YELLOW)),
    )
    drawn = sketch((figure("triangle", LEFT), YELLOW))
    assert ranking(library, image=as_base64(drawn))[0] == "yellow"
    token = upload(library, drawn)
    assert ranking(library, upload=token)[0] == "yellow"
    assert np.array_equal(label_map(library, f"/uploads/{token}/sketch.png")[..., 3], drawn[..., 3])


def test_it_combines_with_other_clauses(library):
    disc, square = (painted(GREY, (figure(name), color)) for name, color in (("disc", RED), ("square", BLUE)))
    kept = [library.add(picture, keywords=["flag"]).pk for picture in (disc, square)]
    other = library.add(painted(GREY, (figure("disc", radius=0.26), RED))).pk
    library.index()
    regions = {"type": "regions", "item": other, "points": [MIDDLE]}
    assert library.ids({"type": "all", "clauses": [regions, {"type": "keywords", "text": "flag"}]}) == kept
    assert library.ids({"type": "not", "clause": regions}) == kept[1:]


def test_points_are_places_in_the_whole_picture_even_with_a_box(library):
    ids = stocked(library, both=painted(GREY, (figure("disc", LEFT), RED), (figure("disc", RIGHT), BLUE)))
    query = {"type": "regions", "item": ids["both"], "box": [0.5, 0, 0.5, 1]}
    assert library.search(query | {"points": [RIGHT]})[0]["matches"][0]["box"][0] > 0.5
    assert library.refusal(query | {"points": [LEFT]}) == ("query.points.0", "The point is outside the box.")


def test_bad_questions_name_the_field_and_the_cause(library, figures):
    hidden = library.add(state=State.WITHDRAWN).pk
    item, disc = {"item": figures["color"]}, {"image": as_base64(sketch((figure("disc"), RED)))}
    for fields, field, cause in [
        (item | {"points": [MIDDLE, (1.2, 0.5)]}, "points.1", "outside the picture"),
        (item | {"points": [0.5, 0.5]}, "points.0", "A point is [x, y]"),
        (item | {"weights": {"color": 0, "texture": 0, "shape": 0}}, "weights", "cannot all be 0"),
        (item | {"weights": {"color": -1}}, "weights.color", "greater than"),
        (item | {"feedback": [item | {"color": 2}]}, "feedback.0.color", "less than"),
        (item | {"feedback": [{"item": hidden, "color": 1}]}, "feedback.0.item", "no item"),
        ({"item": hidden}, "item", "no item"),
        ({"image": as_base64(sketch())}, "image", "sketch is empty"),
        (disc | {"points": [(0, 0)]}, "points.0", "transparent"),
    ]:
        refusal = library.refusal({"type": "regions", **fields})
        assert refusal[0] == f"query.{field}"
        assert cause in refusal[1]


def test_the_label_map_has_the_size_of_the_picture_and_a_level_for_each_region(library):
    disc = figure("disc")
    picture = painted(GREY, (disc, RED))
    ids = stocked(
        library, disc=picture, flat=plain(BLUE), dot=plain(RED, (1, 1)), wide=plain(RED, (1500, 30))
    )
    labels = label_map(library, f"/api/v1/items/{ids['disc']}/regions.png")
    assert np.mean(labels == np.where(disc, 20, 10)) > 0.99
    assert (
        np.mean(label_map(library, f"/api/v1/uploads/{upload(library, picture)}/regions.png") == labels)
        > 0.99
    )
    for name, shape in (("flat", (48, 64)), ("dot", (1, 1)), ("wide", (20, 1024))):
        assert np.array_equal(
            label_map(library, f"/api/v1/items/{ids[name]}/regions.png"), np.full(shape, 10)
        )
        assert ids[name] in library.ids({"type": "regions", "item": ids[name], "points": [(1, 1)]})


def test_the_label_map_of_what_is_not_published_is_not_found(library):
    shown, hidden = library.add().pk, library.add(state=State.WITHDRAWN).pk
    library.index()
    for url, status in [
        (f"items/{hidden}/regions.png", 404),
        (f"items/{10**30}/regions.png", 404),
        (f"items/{shown}/regions.png?frame=3", 404),
        (f"items/{shown}/regions.png?frame=x", 400),
        ("uploads/abc/regions.png", 404),
    ]:
        response = library.client.get(f"/api/v1/{url}")
        assert (response.status_code, set(response.json())) == (status, {"field", "detail"})


def test_the_trees_give_the_first_results_of_the_scan(library, monkeypatch):
    monkeypatch.setattr(region_trees, "TREE_REGIONS", 1)
    photographs = [sample(name) for name in ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg")]
    crops = [
        each[top : top + 150, left : left + 150]
        for each in photographs
        for top in (0, 99)
        for left in (0, 90, 200)
    ]
    ids = [library.add(crop.copy()).pk for crop in crops]
    library.index()
    monkeypatch.setattr(engine, "STAGES", ((5, 10),))
    asked_trees, tree_of = [], region_trees.tree_of
    monkeypatch.setattr(region_trees, "tree_of", lambda *given: asked_trees.append(1) or tree_of(*given))
    for item in ids[::3]:
        for points in ([MIDDLE], [(0.1, 0.1), (0.9, 0.9), MIDDLE], []):
            query = {"type": "regions", "item": item, "points": points}
            by_tree = library.ids(query, limit=50)
            with monkeypatch.context() as patch:
                patch.setattr(region_trees, "TREE_REGIONS", 10**9)
                by_scan = library.ids(query)
            # A picture that is middling in every part of a complex query may be on no part's short list.
            exact = 5 if len(points) == 1 else 2
            assert by_tree[:exact] == by_scan[:exact]
            assert sorted(by_tree) == ids
    assert asked_trees
