"""Shortlists against brute force, in a library that is large for limits made small."""

from itertools import pairwise

import numpy as np
import pytest
from safetensors.numpy import save

from benchmarks.altered import random_crop
from benchmarks.queries import WHOLE_PICTURE
from benchmarks.variation import varied
from catalog.models import Collection, Item, Original, State, Still
from features.extractors import appearance, color, illumination, subwindows, texture
from features.models import Feature
from features.vision.picture import Picture
from features.vision.sketches import BLOCK, blocks_of_alike
from search import engine
from search.indexes import sketches, upkeep
from search.indexes.segment import Segment
from search.library import Scope, current_library
from tests.library import as_base64, sample

SIZE, SHORTLIST = 3000, 160
PHOTOGRAPHS = ["astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "ihc.png", "motorcycle_left.png"]
HIDDEN, UNDESCRIBED = range(7, SIZE, 10), range(SIZE - 4, SIZE + 1)
SIMILAR, TEXTURE = {"type": "similar", "item": 500}, {"type": "texture", "grid": 4, "item": 900}
HALF = {"type": "filter", "collection": "half"}


@pytest.fixture
def large(library, monkeypatch):
    """Several segments and a tail, with some items withdrawn and some not yet described. Ids run from 1."""
    monkeypatch.setattr(engine, "STAGES", ((30, SHORTLIST), (100, 2 * SHORTLIST)))
    monkeypatch.setattr("search.measuring.EXACT_UP_TO", 0)
    monkeypatch.setattr(sketches, "FEWEST_SKETCHED", 1000)
    monkeypatch.setattr("search.indexes.shortlists.FIRST_READ", 8)
    monkeypatch.setattr("search.clauses.conjunction.EXPECTED_IN_COMMON", 0.4)
    monkeypatch.setattr("features.vision.reranking.SHORTLIST", 30)
    monkeypatch.setattr(upkeep, "SEALED_AT_ONCE", 1450)
    monkeypatch.setattr(upkeep, "LARGEST_BYTES", 0)
    monkeypatch.setattr("search.library.FRESH_SECONDS_AN_ITEM", 0)
    ids, rng = range(1, SIZE + 1), np.random.default_rng(0)
    Original.objects.bulk_create(Original(pk=n, sha256=n, size=1) for n in ids)
    states = dict.fromkeys(ids, State.PUBLISHED) | dict.fromkeys(HIDDEN, State.WITHDRAWN)
    Item.objects.bulk_create(Item(pk=n, original_id=n, width=9, height=9, state=states[n]) for n in ids)
    Still.objects.bulk_create(Still(pk=n, item_id=n) for n in ids)
    Collection.objects.create(name="half").items.set(ids[::2])

    crops = [random_crop(rgb, 0.35, rng) for rgb in map(sample, PHOTOGRAPHS) for _ in range(12)]
    pictures = [Picture(np.ascontiguousarray(rgb[..., rng.permutation(3)])) for rgb in crops]
    sealed, tail = [], []
    for extractor in (each.EXTRACTOR for each in (color, texture, illumination, appearance, subwindows)):
        real = Segment.of([(0, extractor.describe(picture)) for picture in pictures])
        made = varied(real, np.arange(1, UNDESCRIBED.start), 0)
        for index, still in enumerate(made.stills.tolist()):
            fields = {"extractor": extractor.name, "version": extractor.version}
            row = Feature(still_id=still, arrays=save(made.arrays_at(index)), **fields)
            (sealed if index < 2950 else tail).append(row)
    Feature.objects.bulk_create(sealed)
    upkeep.update_indexes()
    Feature.objects.bulk_create(tail)
    return library


def compare(query):
    """The share of the best 20 that the engine finds, after checking everything that must be exact."""
    clause, scope = engine.parse_query(query), Scope.of(current_library())
    exact, answer = clause.run(scope), engine.search(clause)
    assert not exact.unlisted
    assert answer.count == len(exact.items)
    assert np.array_equal(answer.found, exact.items)
    assert not set(answer.found) & set(HIDDEN)
    scores = exact.scores[[exact.index_of(result.item.pk) for result in answer.results]]
    assert len(scores) == min(20, answer.count)
    # Re-ranking deals the same scores out again, so they are compared in order, whoever has them.
    best = exact.scores[exact.ranked(20)]
    assert ([result.score for result in answer.results] <= best + 2e-3).all()
    assert answer.results[0].score == pytest.approx(best[0], abs=0.02)
    return np.mean(scores >= best[-1] - 1e-6)


def is_shortlisted(query):
    return engine.parse_query(query).run(Scope.of(current_library()).with_shortlist(SHORTLIST)).unlisted > 0


def test_every_kind_of_query_agrees_with_brute_force(large):
    rng = np.random.default_rng(1)
    for name, make in WHOLE_PICTURE.items():
        queries = [query for _ in range(4) if (query := make(rng, SIZE - 10)).get("item") not in HIDDEN]
        filtered = [{"type": "all", "clauses": [HALF, query]} for query in queries]
        assert all(map(is_shortlisted, queries + filtered)), name
        assert np.mean([compare(query) for query in queries + filtered]) >= 0.9, name


def test_combinations_agree_with_brute_force(large):
    def group(kind, *clauses):
        return {"type": kind, "clauses": list(clauses)}

    layout = {"type": "color_layout", "item": 900}
    shortlisted = [
        group("all", layout, TEXTURE),
        group("any", SIMILAR, TEXTURE),
        group("any", HALF | {"weight": 0.5}, TEXTURE),
        group("all", {"type": "not", "clause": HALF}, group("any", layout, TEXTURE)),
        SIMILAR | {"more": [900], "less": [20]},
    ]
    assert all(map(is_shortlisted, shortlisted))
    assert min(map(compare, shortlisted)) >= 0.85
    exact = [
        {"type": "not", "clause": TEXTURE},
        group("all", layout, {"type": "not", "clause": TEXTURE, "weight": 1}),
        group("any", group("all", layout, {"type": "not", "clause": TEXTURE})),
        group("all", HALF | {"weight": 1}, TEXTURE),
    ]
    assert min(map(compare, exact)) == 1


def test_a_visual_exclusion_is_exact_but_for_its_count(large):
    wanted, unwanted = {"type": "color_layout", "item": 900}, {"type": "not", "clause": TEXTURE}
    clause = engine.parse_query({"type": "all", "clauses": [unwanted, wanted]})
    exact = clause.run(Scope.of(current_library()))
    first = engine.search(clause)
    assert first.is_estimate
    assert first.count == pytest.approx(len(exact.items), rel=0.05)
    assert len({result.item.pk for result in first.results} & set(exact.items[exact.ranked(20)])) >= 18
    assert 900 not in exact.items

    pages = [engine.search(clause, 1000, start) for start in (0, 1000, 2000)]
    assert sorted(result.item.pk for page in pages for result in page.results) == exact.items.tolist()
    for counted in (pages[-1], engine.search(clause, limit=0)):
        assert (counted.is_estimate, counted.count) == (False, len(exact.items))
        assert np.array_equal(counted.found, exact.items)


@pytest.mark.parametrize("clause", ["similar", "color_histogram", "texture"])
def test_boxes_agree_with_brute_force(large, clause):
    example = as_base64(sample("coffee.png", 256))
    boxes = [[0.1, 0.1, 0.4, 0.4], [0.5, 0.3, 0.4, 0.6], [0.3, 0.5, 0.3, 0.3]]
    queries = [{"type": clause, "image": example, "box": box} for box in boxes]
    assert all(map(is_shortlisted, queries))
    assert np.mean([compare(query) for query in queries]) >= 0.9


def test_a_filter_that_keeps_only_unlike_pictures_still_fills_the_page(large):
    hits = engine.parse_query(TEXTURE).run(Scope.of(current_library()))
    Collection.objects.create(name="unlike").items.set(hits.items[hits.ranked(SIZE)[-700:]].tolist())
    query = {"type": "all", "clauses": [{"type": "filter", "collection": "unlike"}, TEXTURE]}
    assert is_shortlisted(query)
    # All these lie at nearly one distance, which is the hardest case for an estimate.
    assert compare(query) >= 0.75


def test_pages_hold_every_item_once(large):
    clause = engine.parse_query(SIMILAR)
    starts = [0, 20, 40, 60, 130, 200, 1200, 2200, 3200]
    pages = [engine.search(clause, end - start, start) for start, end in pairwise(starts)]
    ids = [result.item.pk for page in pages for result in page.results]
    assert sorted(ids) == sorted(set(range(1, SIZE + 1)) - {*HIDDEN, *UNDESCRIBED})
    assert {page.count for page in pages} == {len(ids)}
    assert ids[0] == SIMILAR["item"]
    scores = [[result.score for result in page.results] for page in pages]
    assert scores == [sorted(page, reverse=True) for page in scores]

    Item.objects.filter(pk=ids[1]).update(state=State.WITHDRAWN)
    after = engine.search(clause)
    assert after.count == len(ids) - 1
    assert ids[1] not in after.found


@pytest.mark.parametrize("count", [1, BLOCK, 5 * BLOCK + 3])
@pytest.mark.parametrize("spread", [0, 1])
def test_blocks_hold_every_row(count, spread):
    members = blocks_of_alike(np.random.default_rng(0).normal(0, spread, (count, 4)))
    assert sorted(members.ravel()[:count]) == list(range(count))


def test_blocks_keep_clusters_together():
    clusters = np.random.default_rng(0).permutation(8 * BLOCK) % 8
    points = 10 * np.eye(8)[clusters] + np.random.default_rng(1).normal(0, 0.1, (len(clusters), 8))
    assert (np.ptp(clusters[blocks_of_alike(points)], axis=1) == 0).all()
