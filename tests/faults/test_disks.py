"""Disks that are full, lose power, or change what they hold."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.models.signals import pre_save

from catalog.ingest import door
from catalog.models import Failure, Original
from catalog.models.videos import Stage, Video
from catalog.outages import Outage, outage_behind
from cbird_site import tasks
from cbird_site.preservation.strays import strays
from features.extractors.color import EXTRACTOR
from features.video.pending import cut_pending, work_on
from search.indexes import files
from search.library import current_library
from tests.desk import librarian
from tests.faults.harm import assert_whole, forked, ingest
from tests.machines import Machine
from tests.video.clips import encode, shot


@contextmanager
def small_disk(folder, megabytes):
    """Gives a function that fills it until that many kilobytes are left."""
    folder.mkdir(exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small disk")

    def leave(kilobytes):
        with (folder / "ballast").open("wb") as ballast:
            if (size := shutil.disk_usage(folder).free - kilobytes * 1024) > 0:
                os.posix_fallocate(ballast.fileno(), 0, size)

    try:
        yield leave
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_on_a_full_disk_an_ingest_says_so_blames_no_file_and_can_go_on(pictures, tmp_path):
    machine = Machine(tmp_path / "disk" / "library", {"DATABASE_URL": "", "CBIRD_WORKERS": "1"})
    with small_disk(tmp_path / "disk", 40) as leave:
        machine.run("search", "anything")
        for kilobytes in (0, 300, 1500):
            leave(kilobytes)
            process = machine.start("ingest", pictures, stderr=subprocess.PIPE)
            [message] = process.communicate()[1].splitlines()
            assert (process.returncode, "disk is full" in message) == (os.EX_TEMPFAIL, True), message
            assert "()" not in message
        leave(40_000)
        assert "0 unreadable" in machine.run("ingest", pictures)
        assert "Originals checked: 8" in machine.run("verify")


@pytest.mark.parametrize("folder", [settings.MEDIA_ROOT, settings.CBIRD_INDEXES], ids=["files", "indexes"])
def test_files_that_do_not_fit_leave_nothing_behind(warm, pictures, folder):
    with small_disk(folder, 20) as leave:
        for kilobytes in (0, 20, 60):
            leave(kilobytes)
            with pytest.raises((Outage, OSError)) as raised:
                ingest(pictures)
            assert str(outage_behind(raised.value)) == "the disk is full"
            assert not Failure.objects.exists()
        leave(20_000)
        ingest(pictures)
        assert_whole(pictures)
        assert list(folder.rglob("*.partial")) == []


def work_without_room(job):
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    return work_on(job)


def test_a_video_is_not_set_aside_for_lack_of_room(warm, library, monkeypatch):
    library.add(encode(shot("astronaut"), "avi", "mpeg4"), "film.avi")
    with monkeypatch.context() as patch:
        patch.setattr("features.video.pending.work_on", work_without_room)
        with pytest.raises(Outage, match="the disk is full"):
            cut_pending(1)
    assert Video.objects.values_list("stage", "tries").get() == (Stage.UNCUT, 0)
    library.index()
    assert Video.objects.get().stage == Stage.READY


def test_an_upload_to_a_full_disk_is_told_why(library, client, pictures):
    librarian("Curator", client)
    client.raise_request_exception = False
    with small_disk(settings.MEDIA_ROOT, 1) as leave:
        leave(0)
        upload = SimpleUploadedFile("0.png", (pictures / "0.png").read_bytes())
        at_the_desk = client.post("/admin/catalog/item/upload/", {"files": upload, "in_place": "1"})
        upload.seek(0)
        by_the_api = client.post("/api/v1/uploads/", {"image": upload})
    assert at_the_desk.status_code == by_the_api.status_code == 503
    assert at_the_desk.text == by_the_api.json()["detail"]
    assert "the disk is full" in at_the_desk.text
    assert not Failure.objects.exists()


def test_an_original_is_on_the_disk_before_its_row_is_written(library, monkeypatch):
    fsync, synced, before_the_row = os.fsync, set(), set()
    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), synced.add(os.fstat(file).st_ino)))

    def note(**_):
        before_the_row.update(synced)

    pre_save.connect(note, Original)
    path = settings.MEDIA_ROOT / str(library.add().original.file)
    assert {each.stat().st_ino for each in (path, *path.parents[:3])} <= before_the_row


def test_a_file_that_changes_while_it_is_read_is_not_kept_under_its_old_hash(warm, pictures, monkeypatch):
    read_content = door.read_content

    def still_being_copied(path, sha256):
        if path.stem == "3":
            path.write_bytes(path.read_bytes() + b"more")
        return read_content(path, sha256)

    with monkeypatch.context() as patch:
        patch.setattr(door, "read_content", still_being_copied)
        with pytest.raises(CommandError):
            ingest(pictures)
    assert Failure.objects.get().cause.startswith("it changed")
    ingest(pictures)
    assert_whole(pictures)
    assert strays() == []


def flip(path, place):
    with path.open("r+b") as file:
        file.seek(place, os.SEEK_END if place < 0 else os.SEEK_SET)
        flipped = bytes(byte ^ 0x55 for byte in file.read(64))
        file.seek(-len(flipped), os.SEEK_CUR)
        file.write(flipped)


def rot(folder):
    """With no trace in the file's times, as a failing disk does it. The daily check is due."""
    flip(next(folder.glob("stills.*")), -64)
    later = (folder / files.CONTENTS).stat().st_mtime + 3600
    os.utime(folder / files.CONTENTS, (later, later))
    assert files.read_chain(EXTRACTOR)


HARMS = {
    "flipped ids": lambda folder: flip(next(folder.glob("stills.*")), -64),
    "flipped values": lambda folder: flip(next(folder.glob("arrays.*")), 200),
    "a flipped header": lambda folder: flip(next(folder.glob("offsets.*")), 8),
    "flipped contents": lambda folder: flip(folder / files.CONTENTS, 0),
    "rot": rot,
    "a truncated file": lambda folder: os.truncate(next(folder.glob("arrays.*")), 130),
    "a missing file": lambda folder: next(folder.glob("offsets.*")).unlink(),
    "a missing folder": shutil.rmtree,
}


def searched_segment():
    """In this process, which stands for a web server's."""
    [segment] = current_library().table(EXTRACTOR).segments
    return segment


def test_a_damaged_segment_is_made_again_unasked_and_searches_leave_it(warm, library, pictures, monkeypatch):
    ingest(pictures)
    query = {"type": "color_histogram", "item": Original.objects.first().items.get().pk}
    answer = library.search(query)
    for name, harm in HARMS.items():
        [stored] = files.read_chain(EXTRACTOR)
        mapped = searched_segment()
        harm(stored.folder)
        monkeypatch.setattr(files, "RECHECK_SECONDS", -7200 if name == "rot" else 3600)
        assert forked(tasks.catch_up) == 0
        assert files.is_sound(stored.folder, -7200), name
        assert library.search(query) == answer, name
        # Files that were only deleted stay whole for those who have them mapped.
        assert searched_segment() is not mapped or name == "a missing folder", name
    assert_whole(pictures)


def test_a_process_that_starts_on_a_damaged_segment_does_not_use_it(warm, machine, pictures):
    ingest(pictures)
    search = ("search", "--like", pictures / "0.png", "--json")
    answer = machine.run(*search)
    for path in settings.CBIRD_INDEXES.glob("*/*/stills.*"):
        flip(path, -64)
    assert machine.run(*search) == answer
