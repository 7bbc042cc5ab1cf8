"""Second crawls, killed crawls and schedules."""

import subprocess
import sys
import threading
from datetime import timedelta

import psutil
import pytest
from django.utils import timezone
from django_q.models import OrmQ

from catalog.curation.operations import take_down
from catalog.models import Collection, Item, State
from catalog.models.curation import Tombstone
from crawler import runs, tasks
from crawler.models import CrawlRun, CrawlSource, Resource, RunState, Schedule, Sighting
from crawler.reasons import Reason
from tests.conftest import ROOT
from tests.crawler.sites import answer, photo


def gallery(*names):
    pictures = {f"/{name}.jpg": photo(seed) for seed, name in enumerate(names)}
    return {"/": "".join(f'<img src="{name}.jpg" alt="{name}">' for name in names), **pictures}


def test_a_second_crawl_keeps_edits_and_notes_what_has_changed(serve, crawl):
    site = serve(gallery("heron", "otter", "stoat", "vole", "wren"))
    source = crawl(site.url).source
    heron = Item.objects.get(name="heron.jpg")
    heron.title, heron.state = "Grey heron", State.WITHDRAWN
    heron.save()
    heron.item_keywords.all().delete()
    Item.objects.filter(name="wren.jpg").delete()

    site.requests.clear()
    assert crawl(source).counts == {Reason.SAME_PAGE: 1, Reason.SAME_FILE: 4, Reason.DELETED: 1}
    assert site.downloads() == []

    site.pages["/"] = (
        site.pages["/"].replace('<img src="otter.jpg"', "<br").replace('alt="heron"', 'alt="egret"')
    )
    site.pages["/vole.jpg"] = photo(9)
    del site.pages["/stoat.jpg"]
    run = crawl(source)
    assert {event.url.rpartition("/")[2]: event.reason for event in run.events.all()} == {
        "otter.jpg": Reason.UNLISTED,
        "stoat.jpg": Reason.REMOVED,
        "vole.jpg": Reason.CHANGED,
        "wren.jpg": Reason.DELETED,
    }
    heron.refresh_from_db()
    assert (heron.title, heron.state, heron.keywords.count()) == ("Grey heron", State.WITHDRAWN, 0)
    assert Item.objects.count() == 5
    gone = Sighting.objects.filter(gone__isnull=False).values_list("original__items__name", flat=True)
    assert sorted(gone) == ["otter.jpg", "stoat.jpg", "vole.jpg"]

    site.pages["/stoat.jpg"] = photo(2)
    assert crawl(source).counts == {Reason.SAME_PAGE: 1, Reason.SAME_FILE: 3, Reason.DELETED: 1}
    assert sorted(gone.all()) == ["otter.jpg", "vole.jpg"]


def test_a_server_without_validators_sends_no_picture_twice_and_an_outage_loses_none(serve, crawl):
    site = serve(gallery("heron"))
    site.sends_etags = False
    source = crawl(site.url).source
    assert crawl(source).counts == {Reason.PARSED: 1, Reason.SAME_FILE: 1}
    assert site.downloads().count("/heron.jpg") == 1

    site.pages["/"] = answer(403)
    assert crawl(source).state == RunState.FAILED
    assert Sighting.objects.get().gone is None


def test_changed_settings_apply_to_pages_that_have_not_changed(serve, crawl):
    source = crawl(serve(gallery("heron", "otter")).url, exclusions="otter").source
    source.exclusions, source.collection = "", Collection.objects.create(name="River")
    source.save()
    crawl(source)
    assert sorted(source.collection.items.values_list("name", flat=True)) == ["heron.jpg", "otter.jpg"]


def test_a_takedown_holds_at_any_address_until_it_is_lifted(serve, crawl):
    site = serve(gallery("heron"))
    source = crawl(site.url).source
    take_down([Item.objects.get().pk], None, "The owner asked.")
    site.pages["/"] = '<a href="larger.jpg"><img src="heron.jpg"></a><img src="copy.jpg">'
    site.pages |= {"/larger.jpg": photo(0, (800, 600)), "/copy.jpg": photo(0)}
    site.requests.clear()

    assert crawl(source).counts == {Reason.PARSED: 1, Reason.DELETED: 2}
    assert (Item.objects.count(), site.downloads()) == (0, ["/", "/copy.jpg"])

    Tombstone.objects.get().delete()
    assert crawl(source).counts == {Reason.SAME_PAGE: 1, Reason.NEW: 2}


def test_a_killed_crawl_resumes_with_nothing_lost_or_doubled(serve, cbird, wait_until):
    site = serve({f"/{number}.jpg": photo(number) for number in range(12)})
    for number in range(12):
        site.pages[f"/{number}"] = (
            f'<img src="{number}.jpg" alt="Otter"><a href="{min(number + 1, 11)}">on</a>'
        )
    reached = threading.Event()
    stalled_page = site.pages["/8"]
    site.pages["/8"] = lambda handler: (reached.set(), site.closing.wait())
    arguments = ["crawl", f"{site.url}/0", "--allow-private", "--depth", "20", "--delay", "0"]

    with subprocess.Popen([sys.executable, ROOT / "manage.py", *arguments]) as process:
        try:
            wait_until(reached.is_set)
            family = psutil.Process(process.pid).children(recursive=True)
            assert runs.conduct(CrawlRun.objects.get().pk) is None, "a second process must not join in"
        finally:
            process.kill()
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
    assert 0 < Item.objects.count() < 12
    waiting = {each.url.removeprefix(site.url) for each in Resource.objects.exclude(turn=None)}
    assert waiting.isdisjoint(["/0", "/0.jpg", "/7"])

    site.pages["/8"] = stalled_page
    assert cbird(*arguments).returncode == 0
    run = CrawlRun.objects.get()
    assert (run.state, run.counts) == (RunState.FINISHED, {Reason.PARSED: 12, Reason.NEW: 12})
    assert Item.objects.count() == Sighting.objects.exclude(original=None).count() == 12
    assert set(site.downloads()) == site.pages.keys()
    assert {path for path in site.pages if site.downloads().count(path) > 1} <= waiting


def test_a_picture_that_was_stored_just_before_a_kill_still_counts_as_added(serve, source_for):
    class Killed(BaseException):
        pass

    def settle_or_die(run, endings):
        if Item.objects.exists():
            raise Killed
        settle(run, endings)

    run, _ = source_for(serve(gallery("heron")).url).open_run()
    settle = runs.settle
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "settle", settle_or_die)
        with pytest.raises(Killed):
            runs.conduct(run.pk)
    assert runs.conduct(run.pk).counts == {Reason.PARSED: 1, Reason.NEW: 1}
    assert Item.objects.count() == 1


def test_a_run_stops_while_its_server_stalls(serve, source_for):
    site = serve({"/": lambda handler: site.closing.wait()})
    run, _ = source_for(site.url).open_run()
    ended = runs.conduct(run.pk, lambda run: "/" in site.paths() and runs.stop(run))
    assert (ended.state, ended.counts) == (RunState.STOPPED, {})


def test_a_due_source_is_crawled_once_however_many_turns_it_missed(serve, source_for):
    due = source_for(serve(gallery("heron")).url, schedule=Schedule.HOURLY)
    source_for(serve({}).url, schedule=Schedule.MONTHLY)
    CrawlSource.objects.filter(pk=due.pk).update(next_run=timezone.now() - timedelta(days=3))

    tasks.start_due_crawls()
    tasks.start_due_crawls()
    assert tasks.start(due) == (CrawlRun.objects.get(source=due), False)
    assert (CrawlRun.objects.count(), OrmQ.objects.filter(key=tasks.CLUSTER).count()) == (1, 1)

    tasks.conduct_next()
    due.refresh_from_db()
    assert (CrawlRun.objects.get().state, Item.objects.count()) == (RunState.FINISHED, 1)
    assert due.next_run > CrawlRun.objects.get().started
