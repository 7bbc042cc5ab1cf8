"""Clause trees, sound and damaged, through the API."""

import json

from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from catalog.models import State
from search.clauses import CLAUSES
from tests.library import as_base64, plain, sample
from tests.looks.pictures import blotches

HIDDEN = 4
fractions = st.sampled_from([0, 1e-9, 0.25, 0.5, 1]) | st.floats(0, 1)
items = st.integers(1, 5)
colors = st.sampled_from(["#000", "#fff", "#3366cc", "#ff00ff"])
images = st.sampled_from(
    [as_base64(each) for each in (plain("white", (1, 1)), blotches(0), plain("red", (900, 1)))]
)
boxes = st.lists(fractions.map(lambda value: value / 2), min_size=4, max_size=4)
weights = {"weight": st.sampled_from([0, 1e-320, 0.5, 1, 1000])}


def clause(name, optional=(), **required):
    return st.fixed_dictionaries({"type": st.just(name), **required}, optional=weights | dict(optional))


def by_example(name, **optional):
    optional["box"] = boxes
    return clause(name, optional, item=items) | clause(name, optional, image=images)


def painted(name, **fields):
    cell = st.fixed_dictionaries({"row": st.integers(0, 1), "column": st.integers(0, 1), **fields})
    return clause(name, grid=st.sampled_from([2, 4, 8]), cells=st.lists(cell, min_size=1, max_size=2))


grids, feedback = st.sampled_from([1, 2, 4, 8]), st.lists(items, max_size=2)
amounts = st.fixed_dictionaries({"color": colors, "share": fractions.map(lambda value: value / 3)})
leaves = st.one_of(
    clause("keywords", text=st.text('cat "()-ANDORT*猫', min_size=1) | st.just("cat")),
    clause(
        "filter", {"collection": st.text(max_size=30), "date_from": st.just("1900"), "creator": st.text()}
    ),
    clause("color_amounts", colors=st.lists(amounts, min_size=1, max_size=3)),
    painted("color_layout", color=colors),
    painted("texture", density=fractions, orientation=st.floats(-360, 360) | st.none()),
    by_example("color_histogram"),
    by_example("color_layout", grid=grids),
    by_example("texture", grid=grids),
    by_example("illumination", method=st.sampled_from(["best", "dct", "intersection"])),
    by_example("similar", more=feedback, less=feedback),
    by_example("regions", points=st.lists(st.tuples(fractions, fractions).map(list), max_size=2)),
    by_example("object"),
    by_example("copies"),
)
trees = st.recursive(
    leaves,
    lambda inner: st.one_of(
        clause("not", clause=inner),
        *(clause(name, clauses=st.lists(inner, min_size=1, max_size=3)) for name in ("all", "any")),
    ),
    max_leaves=5,
)
odd_values = st.sampled_from([2**31, 2**63, -(2**63), 10**400, "9" * 30, "²", "\0", "\ud800", "", *CLAUSES])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | odd_values,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["type", "item", "x"]), inner)
    ),
    max_leaves=4,
)


def places(value):
    """Every container in a tree, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def test_no_query_is_a_server_error(library):
    for name in ("chelsea.png", "coffee.png"):
        library.add(sample(name, 128), title="cat", date="1950")
    library.add(plain("black"))
    hidden = library.add(sample("rocket.jpg", 128), title="cat", state=State.REVIEW)
    library.index()
    first, statuses = hidden.pk - HIDDEN, []

    @settings(max_examples=400, suppress_health_check=[HealthCheck.too_slow], phases=[Phase.generate])
    @given(trees, st.integers(0, 2), st.data())
    def ask(query, offset, data):
        body = json.loads(json.dumps({"query": query, "offset": offset}))
        for container, key in places(body):
            if key in ("item", "more", "less"):
                value = container[key]
                container[key] = first + value if key == "item" else [first + each for each in value]
        if data.draw(st.booleans()):
            container, key = data.draw(st.sampled_from(places(body)))
            container[key] = data.draw(anything)
        note(ascii(body))
        response = library.client.post("/api/v1/search/", json.dumps(body), content_type="application/json")
        answer = response.json()
        statuses.append(response.status_code)
        if response.status_code != 200:
            assert (response.status_code, bool(answer["field"] and answer["detail"])) == (400, True)
            return
        scores = [hit["score"] for hit in answer["results"]]
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)
        assert len(scores) <= answer["count"] <= 3
        assert hidden.pk not in [hit["id"] for hit in answer["results"]]

    ask()
    assert min(statuses.count(200), statuses.count(400)) > 60
