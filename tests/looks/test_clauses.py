import cv2
import numpy as np
import pytest

from catalog.models import State
from tests.library import as_base64, encoded, plain, sample
from tests.looks.pictures import (
    BLUE,
    GRASS,
    GREY,
    RED,
    SAND,
    SKY,
    YELLOW,
    as_rgb,
    bands,
    blotches,
    relit,
    stripes,
)

PHOTOGRAPHS = ["astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "ihc.png", "motorcycle_left.png"]
BY_EXAMPLE = [
    {"type": "color_histogram"},
    {"type": "color_layout"},
    {"type": "color_layout", "grid": 8},
    {"type": "texture"},
    {"type": "texture", "grid": 4},
    {"type": "illumination"},
    {"type": "illumination", "method": "dct"},
    {"type": "illumination", "method": "intersection"},
    {"type": "similar"},
]


def fill(library, **pictures):
    ids = {name: library.add(rgb, f"{name}.png").pk for name, rgb in pictures.items()}
    library.index()
    return ids


def ranking(library, query, **options):
    return [name.partition(".")[0] for name in library.names(query, **options)]


def photographs():
    return {name.partition(".")[0]: sample(name, 320) for name in PHOTOGRAPHS}


def amounts(*pairs):
    return {"type": "color_amounts", "colors": [{"color": color, "share": share} for color, share in pairs]}


def rows_of(clause, *rows):
    """A 2×2 grid whose rows are filled alike. None leaves a row free."""
    cells = [
        {"row": row, "column": column, **cell} for row, cell in enumerate(rows) if cell for column in (0, 1)
    ]
    return {"type": clause, "grid": 2, "cells": cells}


def test_color_amounts(library):
    fill(
        library,
        all_sky=plain(SKY),
        half_sky=bands(SKY, GRASS),
        little_sky=bands(SKY, *[SAND] * 9),
        meadow=plain(GRASS),
        grey=plain(GREY),
        purple=plain((140, 60, 170)),
        night=plain((8, 8, 10)),
    )
    for blue in ("#3366cc", "#0000ff", "#87ceeb"):
        assert ranking(library, amounts((blue, 0.5)))[:2] == ["half_sky", "all_sky"]
        assert ranking(library, amounts((blue, 1)))[:2] == ["all_sky", "half_sky"]
    assert ranking(library, amounts(("#3366cc", 0.1)))[0] == "little_sky"
    assert ranking(library, amounts(("#00f", 0.4), ("#0f0", 0.4)))[0] == "half_sky"
    assert ranking(library, amounts(("#0f0", 0.5), ("#00f", 0)))[0] == "meadow"
    assert ranking(library, amounts(("#000", 1)))[0] == "night"
    assert ranking(library, amounts(("#888", 1)))[0] == "grey"


def test_color_layout(library):
    ids = fill(
        library,
        landscape=bands(SKY, GRASS),
        beach=bands(SKY, SAND),
        upside_down=bands(GRASS, SKY),
        striped=bands(*[BLUE, YELLOW] * 32, side=256),
        grey=plain(GREY),
    )
    blue, green = {"color": "#0000ff"}, {"color": "#00ff00"}
    assert ranking(library, rows_of("color_layout", blue, green))[0] == "landscape"
    assert ranking(library, rows_of("color_layout", green, blue))[0] == "upside_down"
    free_below = library.search(rows_of("color_layout", {"color": "#78aae1"}))
    assert {hit["name"] for hit in free_below[:2]} == {"landscape.png", "beach.png"}
    assert free_below[0]["score"] == free_below[1]["score"]

    for grid in (1, 2, 4, 8):
        cell = {"type": "color_layout", "grid": grid, "cells": [{"row": 0, "column": 0, "color": "#808080"}]}
        scores = {hit["name"]: hit["score"] for hit in library.search(cell)}
        assert scores["striped.png"] < 0.3 < 0.9 < scores["grey.png"]

    by_example = {"type": "color_layout", "item": ids["landscape"]}
    assert ranking(library, by_example)[:2] == ["landscape", "beach"]
    assert set(ranking(library, by_example | {"grid": 1})[:2]) == {"landscape", "upside_down"}
    sketch = as_base64(bands((0, 0, 0, 0), (*SAND, 255)))
    assert ranking(library, {"type": "color_layout", "image": sketch})[0] == "beach"


def test_texture_cells(library):
    fill(
        library,
        **{f"at{degrees}": stripes(degrees) for degrees in (0, 45, 90, 135)},
        smooth=plain(GREY),
        photograph=sample("astronaut.png"),
        smooth_above=np.vstack([plain(GREY, (256, 128)), stripes(90)[:128]]),
    )
    for asked, found in [(0, 0), (180, 0), (40, 45), (90, 90), (135, 135), (-45, 135)]:
        assert ranking(library, rows_of("texture", {"orientation": asked}))[0] == f"at{found}"
    assert ranking(library, rows_of("texture", {"density": 0}, {"density": 0}))[0] == "smooth"
    medium = {"type": "texture", "grid": 1, "cells": [{"row": 0, "column": 0, "density": 0.5}]}
    assert set(ranking(library, medium)[:2]) == {"photograph", "smooth_above"}
    layout = rows_of("texture", {"density": 0}, {"density": 1, "orientation": 90})
    assert ranking(library, layout)[0] == "smooth_above"


def test_the_papers_blue_sky_and_green_grassland_of_medium_edge_density(library):
    grain = cv2.resize(np.random.default_rng(0).normal(0, 16, (100, 100)), (256, 256))[..., None]

    def rough(rgb):
        return np.clip(rgb + grain, 0, 255).astype(np.uint8)

    meadow = bands(SKY, GRASS, side=256)
    fill(library, flat=meadow, meadow=rough(meadow), desert=rough(bands(RED, SAND, side=256)))
    colors = rows_of("color_layout", {"color": "#0000ff"}, {"color": "#00ff00"})
    medium = {"type": "texture", "grid": 1, "cells": [{"row": 0, "column": 0, "density": 0.5}]}
    assert ranking(library, {"type": "all", "clauses": [colors, medium]})[0] == "meadow"


def test_texture_by_example_finds_the_same_surface_however_it_is_turned(library):
    surfaces = {name: sample(f"{name}.png", 512) for name in ("brick", "grass", "gravel")}
    fill(library, **{name: rgb[:200, :200] for name, rgb in surfaces.items()}, **photographs())
    for name, rgb in surfaces.items():
        turned = as_base64(np.rot90(rgb[300:500, 300:500]))
        assert ranking(library, {"type": "texture", "image": turned})[0] == name


def test_illumination(library):
    pictures = photographs()
    fill(library, **pictures, dim_and_blue=relit(blotches(0), (0.3, 0.5, 0.8)))
    for name, rgb in pictures.items():
        other_light = relit(rgb, (0.45, 0.7, 1))
        for method in ("best", "dct", "intersection"):
            assert (
                ranking(library, {"type": "illumination", "method": method, "image": as_base64(other_light)})[
                    0
                ]
                == name
            )
        cropped = as_base64(other_light[30:, :-60])
        assert ranking(library, {"type": "illumination", "image": cropped})[0] == name


def test_a_copy_ranks_first_and_a_near_copy_next_in_a_library_large_enough_to_be_reranked(library):
    cat = sample("chelsea.png", 320)
    library.add(encoded(cat[3:-3, 4:-4], "JPEG", quality=70), "near.jpg")
    hidden = library.add(cat[1:], "hidden.png", state=State.REVIEW)
    ids = fill(library, **photographs(), **{f"other{seed}": blotches(seed) for seed in range(20)})
    for clause in BY_EXAMPLE:
        hits = library.search(clause | {"item": ids["chelsea"]}, limit=100)
        assert [hit["name"] for hit in hits[:2]] == ["chelsea.png", "near.jpg"], clause
        assert (hits[0]["score"], len(hits)) == (1, 27)
        assert set(ranking(library, clause | {"image": as_base64(cat)})[:2]) == {"chelsea", "near"}
    for field in ("more", "less"):
        assert (
            library.refusal({"type": "similar", "item": ids["chelsea"], field: [hidden.pk]})[0]
            == f"query.{field}"
        )


def test_similar_goes_by_shape_where_colors_say_nothing(library):
    def drawn(shape, ink, seed):
        rgb = blotches(seed, (128, 128), cells=2) // 3 + 160
        corners = {
            "kite": [(64, 8), (104, 50), (64, 120), (24, 50)],
            "slab": [(14, 40), (114, 40), (114, 90), (14, 90)],
        }
        return cv2.fillPoly(rgb, [np.array(corners[shape]) + seed], ink)

    inks = [RED, GRASS, (40, 40, 140)]
    ids = fill(
        library,
        **{
            f"{shape}{seed}": drawn(shape, ink, seed)
            for shape in ("kite", "slab")
            for seed, ink in enumerate(inks)
        },
    )
    assert set(ranking(library, {"type": "similar", "item": ids["kite0"]})[:3]) == {"kite0", "kite1", "kite2"}


def test_more_and_less_steer_similar(library):
    pictures = photographs()
    ids = fill(library, **pictures, **{f"{name}_again": rgb[8:, 8:] for name, rgb in pictures.items()})
    query = {"type": "similar", "item": ids["coffee"]}
    before = [name for name in ranking(library, query) if not name.endswith("_again")]
    second, last = before[1], before[-1]
    more = ranking(library, query | {"more": [ids[last]]})
    assert set(more[:4]) == {"coffee", "coffee_again", last, f"{last}_again"}
    less = ranking(library, query | {"less": [ids[second]]})
    assert less[:2] == ["coffee", "coffee_again"]
    assert less[-2:] == [f"{second}_again", second]


@pytest.mark.parametrize("clause", ["color_histogram", "texture", "similar"])
def test_an_example_with_a_box_finds_and_locates_a_part(library, clause):
    cloth = relit(stripes(45, period=16, side=160), (1, 0.3, 0.9))
    scene, example = sample("coffee.png", 480), as_rgb(np.full((320, 320), 230))
    scene[160:, 320:], example[:160, :160] = cloth, cloth
    ids = fill(library, scene=scene, example=example, **photographs())
    own, found, *_ = library.search({"type": clause, "item": ids["example"], "box": [0, 0, 0.5, 0.5]})
    assert (own["name"], own["matches"][0]["box"]) == ("example.png", [0, 0, 0.5, 0.5])
    x, y, width, height = found["matches"][0]["box"]
    assert found["name"] == "scene.png"
    assert x >= 0.6
    assert y >= 0.45
    assert max(width, height) <= 0.5


def test_every_clause_answers_on_empty_and_featureless_libraries(library):
    clear = as_base64(np.zeros((4, 4, 4), np.uint8))
    queries = [
        amounts(("#fff", 1)),
        rows_of("color_layout", {"color": "#fff"}),
        rows_of("texture", {"density": 1}),
    ]
    for image in (as_base64(plain("black", (1, 1))), clear):
        queries += [
            clause | {"image": image, **box}
            for clause in BY_EXAMPLE
            for box in ({}, {"box": [0, 0, 0.1, 0.1]})
        ]
    assert all(library.search(query) == [] for query in queries)
    fill(library, white=plain("white"), black=plain("black", (1024, 2)), clear=np.zeros((9, 9, 4), np.uint8))
    for query in queries:
        scores = [hit["score"] for hit in library.search(query)]
        assert len(scores) == 3
        assert all(0 <= score <= 1 for score in scores)


def test_faults_are_named(library):
    red = {"row": 0, "column": 0, "color": "#f00"}
    faults = [
        (amounts(), "colors"),
        (amounts(("blue-ish", 0.5)), "colors.0.color"),
        (amounts(("#00f", 40)), "colors.0.share"),
        (amounts(("#00f", 0.7), ("#f00", 0.7)), "colors"),
        ({"type": "color_layout", "grid": 2}, "cells"),
        ({"type": "color_layout", "grid": 2, "cells": [red], "item": 1}, "cells"),
        ({"type": "color_layout", "cells": [red]}, "grid"),
        ({"type": "color_layout", "grid": 3, "cells": [red]}, "grid"),
        ({"type": "color_layout", "grid": 2, "cells": [red | {"column": 2}]}, "cells.0.column"),
        ({"type": "color_layout", "grid": 2, "cells": [red, red]}, "cells.1"),
        (rows_of("texture", {"density": 1.5}), "cells.0.density"),
        (rows_of("texture", {"density": None}), "cells.0"),
        ({"type": "illumination", "item": 1, "method": "fast"}, "method"),
        ({"type": "similar", "item": 1, "more": list(range(1, 99))}, "more"),
        ({"type": "similar"}, "item"),
    ]
    assert [library.refusal(query)[0] for query, _ in faults] == [f"query.{field}" for _, field in faults]
