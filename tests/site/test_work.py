"""How work is found and shared out, with no message."""

import threading
from datetime import timedelta

import pytest
from django.db import connection

from catalog.models import Still
from catalog.models.videos import Stage, Video
from cbird_site.work import signs_of_work
from features import pending
from features.extractors import all_extractors
from features.models import MAX_TRIES, Attempt, Feature
from features.pending import claim_all, claim_in_turn, set_aside
from search.indexes import files, upkeep
from search.words import upkeep as words
from search.words.models import ItemText
from tests.video.clips import encode, shot


def test_each_kind_of_work_gives_a_sign_and_an_edit_gives_none(library):
    seen = [signs_of_work()]

    def gives_a_sign():
        seen.append(signs_of_work())
        return seen[-1] != seen[-2]

    item = library.add(encode(shot("coffee")), "film.mp4")
    assert gives_a_sign()
    library.index()
    library.add()
    [job] = claim_all([Still.objects.latest("pk").pk], all_extractors())
    Attempt.objects.filter(still=job.still_id).update(tries=MAX_TRIES)
    assert gives_a_sign()
    item.title = "Breakfast"
    item.save()
    assert not gives_a_sign()
    set_aside().delete()
    assert gives_a_sign()
    Video.objects.update(stage=Stage.UNCUT)
    assert gives_a_sign()


def test_two_machines_share_out_the_stills_in_few_transactions(library, monkeypatch):
    item, turns = library.add(), []
    Still.objects.bulk_create(Still(item=item, position=number) for number in range(1, 1000))
    ids = sorted(Still.objects.values_list("pk", flat=True))
    monkeypatch.setattr(pending, "CLAIM", timedelta(hours=1))
    monkeypatch.setattr(pending, "claim_all", lambda *given: turns.append(1) or claim_all(*given))
    both = zip(claim_in_turn(ids, all_extractors()), claim_in_turn(ids, all_extractors()), strict=False)
    first, second = zip(*both, strict=True)
    assert all(ids[before] == job.still_id for before, job in first + second)
    assert len({job for _, job in first + second}) == 2 * len(first) >= 998
    assert len(turns) < 400


def test_a_lapsed_claim_keeps_its_count_of_tries(library):
    still = library.add().stills.get().pk
    assert len(claim_all([still], all_extractors())) == 1
    assert claim_all([still], all_extractors()) == []
    Attempt.objects.update(tries=MAX_TRIES - 1, claimed_until="2000-01-01T00:00Z")
    assert [job.is_last_try for job in claim_all([still], all_extractors())] == [True]
    assert Attempt.objects.get().tries == MAX_TRIES - 1


def test_sealing_passes_over_an_index_that_another_machine_is_writing(library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("cbird_site.work.update_indexes", lambda: None)
        library.add(), library.add(), library.index()
    busy, *others = all_extractors()
    upkeep.seal(least=3)
    assert not any(map(files.read_chain, others))
    with upkeep.segments_lock(files.folder_of(busy)):
        other_machine = threading.Thread(target=lambda: (upkeep.seal(least=2), connection.close()))
        other_machine.start()
        other_machine.join()
    assert all(map(files.read_chain, others))
    assert Feature.objects.filter(extractor=busy.name).exists()
    assert not files.read_chain(busy)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's steps")
def test_looking_for_unread_words_costs_the_same_in_a_larger_library(library):
    def steps_after(count):
        for _ in range(count):
            library.add()
        words.index_pending_words()
        library.add()
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        words.index_pending_words()
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    assert steps_after(3) * 1.2 > steps_after(60)


def test_a_new_version_of_the_word_reader_looks_at_every_item_again(library, monkeypatch):
    item = library.add(title="Beagle")
    words.index_pending_words()
    ItemText.objects.all().delete()
    monkeypatch.setattr(words, "VERSION", words.VERSION + 1)
    words.index_pending_words()
    assert library.ids({"type": "keywords", "text": "dog"}) == [item.pk]
