"""Each kind of damage is found, and is repaired if it can be."""

import os
import shutil
from datetime import timedelta

import numpy as np
import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ
from filelock import FileLock

from catalog.curation import operations
from catalog.iiif.pyramid import store_pyramid
from catalog.iiif.service import ImageService
from catalog.images.names import mask_name, pyramid_name, rendition_name
from catalog.models import Change, Item, Video
from catalog.models.audits import Audit
from catalog.models.feed import FeedEntry
from cbird_site.preservation.audit import verify, verify_when_due
from features.models import Feature
from search.clauses import derived_indexes
from search.indexes import region_trees
from search.indexes.files import folder_of
from tests.desk import librarian
from tests.video.clips import encode, shot


def stored(name):
    return settings.MEDIA_ROOT / str(name)


def rendition(item, size):
    return stored(rendition_name(item.original.sha256, size))


def pyramid_of(item):
    store_pyramid(*ImageService.all_of(Item.objects.filter(pk=item.pk)))
    assert findings() == []
    return stored(pyramid_name(item.original.sha256))


def flip_last_bit(path):
    content = bytearray(path.read_bytes())
    content[-1] ^= 1
    path.write_bytes(content)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def color_array():
    return next(settings.CBIRD_INDEXES.glob("color-*/*/arrays.*"))


def spoil_derived_index():
    paths = [
        path for index in derived_indexes() for path in folder_of(index.extractor).glob(f"*/{index.key}.*")
    ]
    np.save(paths[0], np.load(paths[0]) + 1)
    pass_for_checked(paths[0])


def spoil_array():
    flip_last_bit(color_array())
    pass_for_checked(color_array())


def pass_for_checked(path):
    """As when a disk changes a file, which leaves no trace in its times."""
    later = path.stat().st_ctime + 60
    os.utime(path.parent / "contents.json", (later, later))


def leave_stray(name):
    default_storage.save(name, ContentFile(b"bytes"))
    os.utime(stored(name), (0, 0))


def findings(**options):
    return [str(finding) for finding in verify(workers=1, **options).remaining]


def test_each_kind_of_damage_is_found_and_repaired(library, stocked, monkeypatch):
    cat, cup, _rocket = stocked
    monkeypatch.setattr(region_trees, "TREE_REGIONS", 1)
    shutil.rmtree(settings.CBIRD_INDEXES)
    library.index()
    queries = [{"type": "filter", "concept": "cat"}, {"type": "color_histogram", "item": cat.pk}]
    answers = [[(hit["id"], hit["score"]) for hit in library.search(query)] for query in queries]
    assert findings() == []
    damages = [
        ("checksum has changed", lambda: flip_last_bit(stored(cat.original.file))),
        ("it is missing", lambda: stored(cat.original.file).unlink()),
        ("thumbnail.jpg is missing", lambda: rendition(cat, "thumbnail").unlink()),
        ("preview.jpg is damaged", lambda: truncate(rendition(cat, "preview"))),
        ("show different things", lambda: shutil.copy(rendition(cup, "large"), rendition(cat, "large"))),
        ("tiles is damaged", lambda: truncate(pyramid_of(cat))),
        ("mask.png is missing", lambda: stored(mask_name(cup.original.sha256)).unlink()),
        ("no row leads to", lambda: leave_stray("renditions/ab/abc-large.jpg")),
        ("the word index does not", lambda: sql("UPDATE catalog_item SET description = 'A zebra'")),
        (
            "word index: it differs",
            lambda: sql("INSERT INTO search_words(search_words) VALUES ('delete-all')"),
        ),
        ("feed of changes", lambda: FeedEntry.objects.filter(item_id=cat.pk).delete()),
        ("change log lacks", lambda: Change.objects.filter(item_id=cup.pk).delete()),
        ("differs from the features", spoil_array),
        ("it cannot be read", lambda: truncate(color_array())),
        ("index is damaged", spoil_derived_index),
        ("it cannot be read", lambda: Feature.objects.filter(extractor="color").update(arrays=b"rot")),
        ("missing for 3 of the stills", lambda: Feature.objects.filter(extractor="color").delete()),
        ("it lacks 3 of the stills", lambda: shutil.rmtree(settings.CBIRD_INDEXES)),
    ]
    for expected, damage in damages:
        if expected == "word index: it differs" and connection.vendor != "sqlite":
            continue
        damage()
        report = verify(workers=1, repair=True)
        assert expected in str(report.repaired[0]), report
        assert report.remaining == [], expected
        assert [[(hit["id"], hit["score"]) for hit in library.search(query)] for query in queries] == answers


def test_the_command_names_a_lost_original_and_changes_nothing(library, stocked, cbird):
    assert cbird("verify").returncode == 0
    (library.folder / "cat.png").write_bytes(b"no longer the same")
    flip_last_bit(stored(stocked[0].original.file))
    rendition(stocked[0], "large").unlink()
    version = Change.objects.latest("pk").pk
    checked = cbird("verify")
    assert (checked.returncode, Change.objects.latest("pk").pk) == (1, version)
    assert f"item {stocked[0].pk} (cat.png)" in checked.stdout
    first, second = findings(repair=True)
    assert first.endswith("copy that file back from a backup")
    assert second.endswith("its original must be brought back first")


def test_a_videos_key_frames_and_playable_copy_are_made_again(library):
    item = library.add(encode(shot("astronaut"), "avi", "mpeg4"), "film.avi")
    library.index()
    key, playable = item.stills.get(position=0).key, stored(Video.objects.get().rendition)
    playable.write_bytes(b"rot")
    stored(rendition_name(key, "preview")).unlink()
    report = verify(workers=1, repair=True)
    assert (len(report.repaired), report.remaining) == (2, [])


def test_work_in_hand_is_no_difference(library, stocked):
    library.add()
    default_storage.save("originals/ab/abc", ContentFile(b"its row is on the way"))
    with FileLock(settings.CBIRD_HOME / "catch-up.lock"):
        assert findings() == []
    assert findings() == ["features: they are missing for 1 of the stills"]


def test_a_stray_original_is_put_aside_unless_it_was_taken_down(stocked):
    name = str(stocked[0].original.file)
    operations.take_down([stocked[0].pk], None, "A complaint")
    assert findings() == []
    default_storage.save(name, ContentFile(b"left by a kill"))
    leave_stray("originals/ab/abc")
    assert len(verify(workers=1, repair=True).repaired) == 2
    assert default_storage.listdir("lost-and-found") == ([], ["abc"])
    assert not default_storage.exists(name)


@pytest.mark.parametrize(("age", "period", "audits"), [(1, 7, 0), (8, 7, 1), (8, 0, 0)])
def test_the_schedule_checks_once_a_period(library, settings, age, period, audits):
    settings.CBIRD_VERIFY_DAYS = period
    library.add()
    library.index()
    Item.objects.update(added=timezone.now() - timedelta(days=age))
    verify_when_due()
    verify_when_due()
    assert Audit.objects.count() == audits


def test_a_curator_starts_a_check_and_reads_its_result(library, client):
    audit = Audit.objects.create(
        originals=1, repaired=0, remaining=1, report="item 1 (<b>.png): it is missing"
    )
    librarian("Cataloguer", client)
    assert client.post("/admin/catalog/audit/add/").status_code == 403
    librarian("Curator", client)
    assert "Start the check" in client.get("/admin/catalog/audit/add/").text
    assert "has started" in client.post("/admin/catalog/audit/add/", follow=True).text
    assert [task.func() for task in OrmQ.objects.all()] == ["cbird_site.preservation.audit.verify_unattended"]
    assert "&lt;b&gt;.png" in client.get(f"/admin/catalog/audit/{audit.pk}/change/").text
