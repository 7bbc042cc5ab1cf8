"""Ways to harm a library, and the check that none of it lasts."""

import itertools
import multiprocessing
import os
import signal
import sys

from django.core.management import call_command
from django.db import connection

from catalog.models import Failure, Item, Source
from cbird_site.preservation.audit import verify
from features.extractors import all_extractors
from features.models import Attempt
from search.indexes.files import read_chain
from tests.machines import PATIENCE


def forked(function, *arguments):
    """Run in a process of its own, and give its exit code."""
    connection.close()
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    process.join(PATIENCE)
    return process.exitcode


def ingest(*paths):
    call_command("ingest", *paths, workers=2)


def die_at_step(last):
    """SIGKILL this process just before that step. A step writes a row, or makes, moves or deletes a file."""
    steps, victim = itertools.count(1), os.getpid()

    def step():
        if os.getpid() == victim and next(steps) == last:
            os.kill(victim, signal.SIGKILL)

    def on_statement(execute, sql, *rest):
        if not sql.startswith("SELECT"):
            step()
        return execute(sql, *rest)

    def on_event(event, details):
        if event in ("os.rename", "os.remove", "os.rmdir") or (event == "open" and details[1] == "w"):
            step()

    connection.execute_wrappers.append(on_statement)
    sys.addaudithook(on_event)


def assert_whole(folder):
    """Each of the folder's pictures is in the library once, and once in each index."""
    names = sorted(path.name for path in folder.iterdir())
    assert sorted(Item.objects.values_list("name", flat=True)) == names
    assert (Source.objects.count(), Failure.objects.count(), Attempt.objects.count()) == (len(names), 0, 0)
    stills = sorted(Item.objects.values_list("stills", flat=True))
    for extractor in all_extractors():
        assert sorted(still for each in read_chain(extractor) for still in each.segment.stills) == stills
    assert verify(workers=1).remaining == []
