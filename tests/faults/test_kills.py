"""SIGKILL, at seeded moments."""

import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from django.conf import settings
from filelock import FileLock

from catalog.ingest import door
from catalog.ingest.batch import ingest_paths
from catalog.locks import library_lock
from catalog.models import Item
from catalog.processes import run_apart
from cbird_site.programs import command
from features.describing import describe_pending
from features.extractors import all_extractors
from search.indexes.files import read_chain
from search.indexes.table import Table
from search.indexes.upkeep import update_indexes
from tests.faults.harm import assert_whole, die_at_step, forked, ingest
from tests.machines import eventually, is_gone, write_pictures


def enter(*paths):
    """What an upload does: it leaves all else to the workers."""
    ingest_paths(paths, collection_name=None, state="published", workers=1)


def killed_until_done(function, moments, after_each=lambda: None):
    """Run it again and again, a little longer each time. Gives the number of kills."""

    def doomed(moment):
        die_at_step(moment)
        function()

    for kills, moment in enumerate(moments):
        if (code := forked(doomed, moment)) == 0:
            return kills
        assert code == -signal.SIGKILL
        after_each()
    pytest.fail("it never finished")


def test_an_ingest_killed_again_and_again_ends_whole(warm, pictures):
    rng = random.Random(0)
    moments = (rng.randint(1, 30) + 4 * number for number in range(100))
    assert killed_until_done(lambda: ingest(pictures), moments) > 8
    assert_whole(pictures)


def test_a_killed_index_write_changes_no_answer(warm, pictures):
    first, *others = sorted(pictures.iterdir())
    ingest(first)
    enter(*others)
    describe_pending(1)

    def tables_are_whole():
        stills = sorted(Item.objects.values_list("stills", flat=True))
        assert all(sorted(Table(extractor).stills) == stills for extractor in all_extractors())

    rng = random.Random(0)
    moments = (rng.randint(1, 20) + 2 * number for number in range(200))
    assert killed_until_done(update_indexes, moments, tables_are_whole) > 8
    assert_whole(pictures)
    assert list(settings.CBIRD_INDEXES.glob("*/*.partial")) == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_file_is_not_blamed_when_its_reader_is_killed(warm, pictures, tmp_path, monkeypatch, how):
    read_content = door.read_content

    def killed_once(path, sha256):
        if path.stem in "25" and not (mark := tmp_path / path.stem).exists():
            mark.touch()
            os.kill(os.getpid(), how)
        return read_content(path, sha256)

    monkeypatch.setattr(door, "read_content", killed_once)
    ingest(pictures)
    assert (tmp_path / "2").exists()
    assert_whole(pictures)


def own_pid(job):
    return os.getpid()


def test_work_goes_on_when_an_idle_reader_is_killed():
    outcomes = []
    for job, pid in run_apart(own_pid, range(6), 1, 60):
        outcomes.append((job, type(pid)))
        if job == 0:
            time.sleep(0.3)
            os.kill(pid, signal.SIGKILL)
            time.sleep(0.3)
    assert sorted(outcomes) == [(job, int) for job in range(6)]


def linger(note):
    note.write_text(str(os.getpid()))
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(3600)


def test_readers_end_with_their_parent_and_free_its_locks(library, tmp_path):
    def parent():
        with library_lock("held"), FileLock(tmp_path / "held.lock"):
            list(run_apart(linger, [tmp_path / "pid"], 2, 3600))

    assert forked(parent) == -signal.SIGKILL
    eventually(lambda: is_gone(int((tmp_path / "pid").read_text())), seconds=60)
    with library_lock("held"), FileLock(tmp_path / "held.lock", timeout=60):
        pass


def test_two_ingests_of_one_folder_at_once(machine, tmp_path):
    pictures = write_pictures(tmp_path / "pictures", 20)
    both = [machine.start("ingest", pictures, stdout=subprocess.PIPE) for _ in range(2)]
    added = [int(each.communicate()[0].split()[0]) for each in both]
    assert ([each.returncode for each in both], sum(added)) == ([0, 0], 20)
    assert_whole(pictures)


@pytest.mark.parametrize(
    ("ending", "trouble"),
    [
        ("os._exit(0)", None),
        ("os._exit(1)", None),
        ("os._exit(os.EX_TEMPFAIL)", "stopped"),
        ("os.kill(os.getpid(), 9)", "stopped"),
    ],
)
def test_a_background_command_is_started_again_only_if_it_was_cut_short(ending, trouble):
    program = command("ingest", service=False)
    program.arguments = ["timeit", f"import os; {ending}"]
    program.start()
    program.process.wait()
    assert program.trouble() == trouble
    program.kill()


IMPATIENT_WORKER = """
from django.core.management import call_command
from cbird_site import supervisor
supervisor.SILENT_SECONDS = 10
call_command("worker")
"""


def test_the_workers_get_over_every_kill_and_a_hang(machine, tmp_path):
    pictures = write_pictures(tmp_path / "pictures", 27)
    waiting = sorted(pictures.iterdir())
    supervisor = psutil.Process(machine.start("shell", "--command", IMPATIENT_WORKER).pid)

    def guard():
        """The process that leads the workers of the main queue."""
        for child in supervisor.children():
            if not is_gone(child.pid) and "Q_CLUSTER_NAME" not in child.environ() and child.children():
                return child
        return None

    def busy_workers():
        return [worker for worker in eventually(guard).children() if worker.children()]

    def is_done():
        sealed = sum(len(each.segment) for extractor in all_extractors() for each in read_chain(extractor))
        return sealed == Item.objects.count() * len(all_extractors())

    def work_off(count):
        enter(*(waiting.pop() for _ in range(count)))
        eventually(is_done)

    enter(*(waiting.pop() for _ in range(24)))
    eventually(busy_workers, pause=0.01)[0].kill()
    eventually(is_done)

    for worker in guard().children():  # one of them holds the queue's lock
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    work_off(1)

    hung = guard()
    for worker in hung.children():
        worker.suspend()
    work_off(2)
    assert is_gone(hung.pid)

    family = supervisor.children(recursive=True)
    supervisor.kill()
    eventually(lambda: all(is_gone(member.pid) for member in family), seconds=60)
    assert_whole(pictures)
