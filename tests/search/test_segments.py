import shutil

import numpy as np
import pytest
from safetensors.numpy import load

from catalog.models import Item
from cbird_site.preservation.audit import verify
from features.extractors.color import EXTRACTOR
from features.models import Feature
from search.indexes import files, upkeep
from search.indexes.table import Table


def assert_table_equals_the_database():
    table = Table(EXTRACTOR)
    rows = list(Feature.objects.filter(extractor=EXTRACTOR.name))
    assert rows
    for row in rows:
        for name, values in load(bytes(row.arrays)).items():
            assert np.array_equal(table.arrays_of(row.still_id)[name], values)


def test_segments_follow_additions_and_deletions_and_stay_few(library, monkeypatch):
    monkeypatch.setattr(upkeep, "SMALL_BYTES", 0)
    rng = np.random.default_rng(0)
    for _ in range(8):
        added = [library.add() for _ in range(rng.integers(2, 5))]
        library.index()
        assert_table_equals_the_database()
        added[0].delete()
        found = library.ids({"type": "color_histogram", "item": added[1].pk}, limit=100)
        assert sorted(found) == sorted(Item.objects.values_list("pk", flat=True))
    assert len(files.read_chain(EXTRACTOR)) <= 3


@pytest.mark.parametrize("harm", ["remove", "truncate"])
def test_a_lost_segment_changes_no_answer_and_is_made_again(library, harm):
    library.add(), library.add()
    library.index()
    [stored] = files.read_chain(EXTRACTOR)
    if harm == "remove":
        shutil.rmtree(stored.folder)
    else:
        next(stored.folder.glob("arrays.*")).write_bytes(b"")
    assert files.read_chain(EXTRACTOR) == []
    assert_table_equals_the_database()
    upkeep.update_indexes()
    assert len(files.read_chain(EXTRACTOR)) == 1


@pytest.mark.parametrize("lost", [[0], [1], [0, 2], [1, 2], [3]])
def test_only_the_features_of_lost_segments_are_read_again(library, monkeypatch, lost):
    monkeypatch.setattr(upkeep, "SEALED_AT_ONCE", 2)
    monkeypatch.setattr(upkeep, "LARGEST_BYTES", 0)
    for _ in range(8):
        library.add()
    library.index()
    before, read = files.read_chain(EXTRACTOR), []
    monkeypatch.setattr("search.indexes.table.load", lambda arrays: read.append(arrays) or load(arrays))
    for place in lost:
        shutil.rmtree(before[place].folder)
    table = Table(EXTRACTOR, Table(EXTRACTOR))
    assert len(read) == 2 * len(lost)
    assert table.stills.tolist() == [still for each in before for still in each.segment.stills]

    upkeep.update_indexes()
    assert len(read) == 4 * len(lost)
    after = files.read_chain(EXTRACTOR)
    assert [place for place in range(4) if after[place].changed != before[place].changed] == lost
    assert_table_equals_the_database()


def test_a_gap_whose_features_are_gone_stays_empty_as_the_index_grows(library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "SEALED_AT_ONCE", 1)
        patch.setattr(upkeep, "LARGEST_BYTES", 0)
        first, second, third = library.add(), library.add(), library.add()
        library.index()
    second.delete()
    shutil.rmtree(files.read_chain(EXTRACTOR)[1].folder)
    fourth = library.add()
    library.index()
    assert Table(EXTRACTOR).stills.tolist() == [each.stills.get().pk for each in (first, third, fourth)]
    assert verify(workers=1).remaining == []
