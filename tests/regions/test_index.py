from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from features.vision.regions.description import Regions
from features.vision.regions.distance import DIMENSIONS, GROUPS, Weights, distances, group
from features.vision.regions.query import BROKEN_ADJACENCY, Query, answer
from search.indexes.region_pages import Pages
from search.indexes.region_trees import KEPT, RegionTree, tree_name

weight = st.sampled_from([0, 0.001, 1, 1000]) | st.floats(0, 10)
weights = st.builds(Weights, weight, weight, weight, weight).filter(lambda w: w.color or w.texture or w.shape)


@cache
def collection(kind):
    """Vectors of few true dimensions make the bounds tight, so that a wrong one loses an answer."""
    random = np.random.default_rng(0)
    count = {"one": 1, "same": 700}.get(kind, 12_345)
    spread = {"tight": 5, "wide": 90}.get(kind, 0)
    vectors = random.normal(size=(count, 3)) @ random.normal(0, spread, (3, DIMENSIONS))
    vectors = vectors.clip(-127, 127).round().astype(np.int8)
    vectors[-50:] = vectors[:50]
    return vectors, np.sort(random.integers(count // 5 + 1, size=count)).astype(np.int32)


@cache
def tree(kind, name):
    vectors, owners = collection(kind)
    return RegionTree(Pages.build(vectors, KEPT[name]), vectors, owners)


def brute_force(vectors, query, factors):
    differences = vectors.astype(float) - query
    return sum(factors[n] * np.linalg.norm(differences[:, group(n)], axis=1) for n in range(len(GROUPS)))


@settings(max_examples=150)
@given(
    st.sampled_from(["tight", "tight", "wide", "same", "one"]),
    st.sampled_from(list(KEPT)),
    weights,
    st.sampled_from([1, 10, 300, 5000]),
    st.sampled_from([1, 1, 0.3, 0.002, 0]),
    st.sampled_from([0, 2, 100]),
    st.integers(0, 999),
)
def test_every_tree_gives_the_answer_of_brute_force_for_any_weights(
    kind, name, weights, count, share, noise, seed
):
    vectors, owners = collection(kind)
    random = np.random.default_rng(seed)
    query = (random.choice(vectors) + random.normal(0, noise, DIMENSIONS)).clip(-127, 127).astype(np.int8)
    allowed = random.random(owners.max() + 1) < share
    best = np.full(len(allowed), np.inf, np.float32)
    np.minimum.at(best, owners, brute_force(vectors, query, weights.factors()).astype(np.float32))
    expected = [
        picture for picture in np.argsort(best, kind="stable") if allowed[picture] and best[picture] < np.inf
    ]

    found = tree(kind, name).nearest(query, weights.factors(), count, allowed)

    assert found.pictures.tolist() == expected[:count]
    assert found.distances == pytest.approx(best[expected[:count]])


def test_a_tree_answers_many_threads():
    vectors, owners = collection("tight")

    def nearest(vector):
        return (
            tree("tight", "combined")
            .nearest(vector, Weights().factors(), 5, np.ones(len(owners), bool))
            .pictures.tolist()
        )

    expected = [nearest(vector) for vector in vectors[:200]]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(nearest, vectors[:200])) == expected


def test_each_quality_has_its_own_tree():
    asked = [Weights(), Weights(1, 0, 0, 0), Weights(0, 1, 0, 0), Weights(0, 0, 1, 0), Weights(1, 1, 0, 0)]
    assert [tree_name(each.factors()) for each in asked] == [
        "combined",
        "color",
        "texture",
        "shape",
        "combined",
    ]


@given(st.integers(0, 999))
def test_two_parts_are_put_together_in_the_best_way(seed):
    random = np.random.default_rng(seed)
    touching = np.triu(random.random((6, 6)) < 0.4, 1)
    touching |= touching.T
    vectors = random.integers(-4, 4, (8, DIMENSIONS), np.int8)
    centres = np.zeros((8, 2), np.float32)
    picture = Regions(
        vectors[:6], (touching << np.arange(6)).sum(axis=1, dtype=np.uint32), centres, np.ones(6, bool)
    )
    query = Query.of(
        Regions(vectors[6:], np.array([2, 1], np.uint32), centres, np.ones(2, bool)), [0, 1], Weights()
    )
    apart = distances(vectors, np.arange(6), query.vectors, query.factors)
    costs = {
        (a, b): (apart[0, a] + apart[1, b]) / 2 + BROKEN_ADJACENCY * (not touching[a, b])
        for a, b in product(range(6), repeat=2)
    }

    found = answer(query, picture, np.array([0, 0, 6]), np.array([0, 1]))

    assert found.distances == pytest.approx([np.inf, min(costs.values())])
    assert costs[tuple(found.regions[1])] == pytest.approx(min(costs.values()))
