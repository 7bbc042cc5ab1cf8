"""Pictures and extractors that fail, new versions, and the cost of finding what is pending."""

import faulthandler
import os
import signal
from dataclasses import replace

import pytest
from django.core.management import CommandError
from django.db import connection

from catalog.ingest import door
from catalog.models import Failure, Still
from cbird_site.preservation.audit import verify
from cbird_site.work import catch_up
from features import pending
from features.extractors import all_extractors, texture
from features.models import MAX_TRIES, Feature, Watermark
from features.pending import pending_stills, raise_watermark, set_aside, undescribed_stills
from tests.faults.harm import assert_whole, ingest
from tests.library import plain

MAGENTA = (255, 0, 255)


def crash():
    faulthandler.disable()
    os.kill(os.getpid(), signal.SIGSEGV)


def refuse():
    raise ValueError("no edges")


def pending_ids():
    ids = sorted(pending_stills(all_extractors()).values_list("item", flat=True))
    assert ids == sorted(undescribed_stills(all_extractors()).values_list("item", flat=True))
    return ids


def with_texture():
    return sorted(Feature.objects.filter(extractor="texture").values_list("still__item", flat=True))


@pytest.fixture
def alter_texture(monkeypatch):
    original = texture.EXTRACTOR
    return lambda **changes: monkeypatch.setattr(texture, "EXTRACTOR", replace(original, **changes))


def test_a_file_that_crashes_its_reader_is_named_and_the_rest_goes_on(warm, pictures, monkeypatch):
    read_content = door.read_content
    monkeypatch.setattr(
        door, "read_content", lambda path, sha256: crash() if path.stem == "3" else read_content(path, sha256)
    )
    with pytest.raises(CommandError):
        ingest(pictures)
    failure = Failure.objects.get()
    assert failure.location.endswith("3.png")
    assert failure.cause == "it crashed the process that read it (Segmentation fault)"
    failure.delete()
    (pictures / "3.png").unlink()
    assert_whole(pictures)


@pytest.mark.parametrize(("fail", "reason"), [(crash, "Segmentation fault"), (refuse, "no edges")])
def test_a_picture_that_an_extractor_always_fails_on_is_set_aside(warm, library, alter_texture, fail, reason):
    describe = texture.EXTRACTOR.describe
    alter_texture(describe=lambda each: fail() if each.rgb[0, 0, 2] > 200 else describe(each))
    before, bad, after = library.add(), library.add(plain(MAGENTA)), library.add()
    catch_up(workers=2)

    attempt = set_aside().get()
    assert (attempt.still.item, attempt.tries) == (bad, MAX_TRIES)
    assert attempt.cause.startswith("the texture extractor failed")
    assert reason in attempt.cause
    assert with_texture() == [before.pk, after.pk]
    assert library.ids({"type": "color_histogram", "item": bad.pk})[0] == bad.pk
    assert pending_ids() == verify(workers=1).remaining == []

    alter_texture()
    set_aside().delete()  # the dashboard's "try again"
    assert pending_ids() == [bad.pk]
    library.index()
    assert with_texture() == [before.pk, bad.pk, after.pk]


def test_a_changed_version_is_computed_again_and_nothing_else_is(warm, library, alter_texture):
    ids = [library.add().pk for _ in range(3)]
    library.index()
    others, version = set(Feature.objects.exclude(extractor="texture")), texture.EXTRACTOR.version
    for wanted in (version + 1, version):  # an upgrade, and the way back
        alter_texture(version=wanted)
        assert pending_ids() == ids
        library.index()
        assert list(Feature.objects.filter(extractor="texture").values_list("version")) == [(wanted,)] * 3
        assert set(Feature.objects.exclude(extractor="texture")) == others
        assert pending_ids() == verify(workers=1).remaining == []


def test_a_deletion_during_the_search_for_pending_stills_is_not_lost(warm, library, monkeypatch):
    item = library.add()
    library.index()
    Watermark.objects.update(still_id=0)

    def found_before_the_deletion(extractors):
        Feature.objects.filter(extractor="color").delete()
        return Still.objects.none()

    with monkeypatch.context() as patch:
        patch.setattr(pending, "undescribed_stills", found_before_the_deletion)
        raise_watermark(all_extractors())
    assert pending_ids() == [item.pk]


def test_verify_finds_features_that_were_deleted_by_hand(warm, library):
    library.add()
    with connection.cursor() as cursor:
        library.index()
        cursor.execute("DELETE FROM features_feature WHERE extractor = 'color'")
    report = verify(workers=1, repair=True)
    assert (len(report.repaired), report.remaining, pending_ids()) == (1, [], [])


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's steps")
def test_finding_what_is_pending_costs_the_same_in_a_larger_library(library):
    extractors, item = all_extractors(), library.add()

    def steps_with(count):
        first = Still.objects.count()
        Still.objects.bulk_create(Still(item=item, position=first + number) for number in range(count))
        Feature.objects.bulk_create(
            Feature(still=still, extractor=each.name, version=each.version)
            for still in pending_stills(extractors)
            for each in extractors
        )
        raise_watermark(extractors)
        new, steps = library.add(), []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        raise_watermark(extractors)
        assert list(pending_stills(extractors).values_list("item", flat=True)) == [new.pk]
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    assert steps_with(10) * 1.2 > steps_with(1000)
