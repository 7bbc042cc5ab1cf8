"""The learned features' sketches against brute force, on made-up vectors that come in kinds."""

import numpy as np
import pytest
from safetensors.numpy import save

from catalog.models import Item, Original, State, Still
from features.extractors.learned import EXTRACTOR
from features.models import Feature
from features.vision.learned.vectors import to_codes, unit
from search.clauses.example import Example
from search.indexes import sketches, upkeep
from search.learned import showing
from search.learned.looks import alike, same_look
from search.learned.regions import by_parts
from search.library import Scope, current_library

SIZE, KINDS, SHORTLIST, HEAD = 2000, 50, 150, 20


@pytest.fixture
def scope(library, settings, monkeypatch):
    settings.CBIRD_SEMANTIC = True
    monkeypatch.setattr(sketches, "FEWEST_SKETCHED", 1000)
    monkeypatch.setattr("search.measuring.EXACT_UP_TO", 0)
    ids, rng = range(1, SIZE + 1), np.random.default_rng(0)
    Original.objects.bulk_create(Original(pk=n, sha256=n, size=1) for n in ids)
    Item.objects.bulk_create(Item(pk=n, original_id=n, width=9, height=9, state=State.PUBLISHED) for n in ids)
    Still.objects.bulk_create(Still(pk=n, item_id=n) for n in ids)
    arrays = {}
    for name, shape in (("meaning", (1, 768)), ("look", (1, 384)), ("parts", (1, 6, 384))):
        kinds = rng.normal(size=(KINDS, *shape))
        arrays[name] = to_codes(kinds[np.arange(SIZE) % KINDS] + rng.normal(size=(SIZE, *shape)))
    arrays["meaning"][..., 0] = 0  # where words lie, apart from all pictures
    arrays["hubness"] = np.full((SIZE, 1), 0.15, np.float32)
    fields = {"extractor": EXTRACTOR.name, "version": EXTRACTOR.version}
    Feature.objects.bulk_create(
        Feature(still_id=n, arrays=save({name: rows[n - 1] for name, rows in arrays.items()}), **fields)
        for n in ids
    )
    upkeep.update_indexes()
    return Scope.of(current_library())


def test_shortlists_hold_the_best(scope):
    for item in range(1, 6):
        example = Example.of_item(scope, item)
        part = example.arrays(EXTRACTOR)["parts"][0, :1]
        for search in (
            lambda within, example=example: alike([example], [], within),
            lambda within, example=example: same_look(example, within),
            lambda within, part=part: by_parts(within, part).hits(1),
        ):
            exact, quick = search(scope), search(scope.with_shortlist(SHORTLIST))
            assert len(quick.items) == SHORTLIST
            assert set(exact.items[exact.ranked(HEAD)]) <= set(quick.items[quick.ranked(2 * HEAD)])


@pytest.mark.parametrize("kinds", [1, 3, 9])
def test_text_finds_through_the_sketches_what_a_scan_finds(scope, monkeypatch, kinds):
    """The matches are fewer than the first shortlist, or more, or so many that all is measured."""
    meanings = scope.table(EXTRACTOR).gather("meaning", np.arange(SIZE)).reshape(-1, KINDS, 768)
    monkeypatch.setattr(showing.meaning, "SENSE", -1)
    text = np.eye(768)[0] + 0.2 * unit(meanings.mean(axis=0)[:kinds]).sum(axis=0)
    exact = showing.showing(scope, text)
    assert len(exact.items) == pytest.approx(kinds * SIZE / KINDS, rel=0.05)

    monkeypatch.setattr(showing, "SHORTLIST", 100)
    quick = showing.showing(scope, text)
    assert np.isin(exact.items, quick.items).mean() >= 0.95
    assert np.array_equal(quick.scores, exact.scores[exact.items.searchsorted(quick.items)])
    assert set(showing.showing(scope.narrowed(scope.items[::3]), text).items) == {*quick.items} & {
        *scope.items[::3]
    }
    assert not len(showing.showing(scope, np.eye(768)[0]).items)
