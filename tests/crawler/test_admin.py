"""The librarian's side of crawling."""

import threading

from django.db import connection
from playwright.sync_api import expect

from catalog.models import Item
from crawler import tasks
from crawler.models import CrawlRun, CrawlSource, RunState, Sighting
from tests.browser import assert_accessible
from tests.crawler.sites import answer, photo
from tests.desk import librarian

SOURCES = "/admin/crawler/crawlsource/"
FORM = {"name": "Museum", "reach": "host", "depth": 1, "max_pages": 9, "max_megabytes": 9, "delay": 0}


def test_a_librarian_adds_a_source_and_watches_it_run(page, client, serve, settings, live_server):
    settings.CBIRD_CRAWL_NETWORKS = ["127.0.0.1/32"]
    go_on = threading.Event()
    site = serve({"/": '<img src="a.jpg"><img src="b.jpg">', "/a.jpg": photo(1)})
    site.pages["/b.jpg"] = lambda handler: (go_on.wait(), answer(404)(handler))
    librarian("Curator", client)
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}]
    )

    page.goto(f"{SOURCES}add/")
    page.get_by_label("Name").fill("Museum")
    page.get_by_label("Start URLs").fill(site.url)
    page.get_by_role("button", name="Save and run now").click()
    panel = page.get_by_role("region", name="Runs")
    expect(panel.get_by_role("status")).to_have_text("Waiting to start")

    worker = threading.Thread(target=lambda: (tasks.conduct_next(), connection.close()))
    worker.start()
    try:
        expect(panel).to_contain_text("2 of 3 found", timeout=120_000)
        assert_accessible(page)
    finally:
        go_on.set()
        worker.join()
    expect(panel.get_by_role("status")).to_have_text("Finished", timeout=30_000)
    panel.get_by_role("link", name="1", exact=True).last.click()
    expect(page.locator("#result_list tbody tr")).to_contain_text(["HTTP 404"])

    page.go_back()
    panel.get_by_role("button", name="Run now").click()
    panel.get_by_role("button", name="Stop").click()
    expect(panel.get_by_role("status")).to_have_text("Stopped")


def test_a_cataloguer_may_only_watch(client, source_for, serve):
    source = source_for(serve({}).url)
    assert client.get(f"{SOURCES}{source.pk}/progress/").status_code == 302
    librarian("Cataloguer", client)
    assert "Run now" not in client.get(f"{SOURCES}{source.pk}/change/").text
    assert client.post(f"{SOURCES}{source.pk}/run/").status_code == 403
    assert client.get(f"{SOURCES}{source.pk}/run/").status_code == 405
    assert not CrawlRun.objects.exists()


def test_only_a_superuser_chooses_what_is_reached_on_the_intranet(client, source_for, serve):
    permitted, other = source_for(serve({}).url), serve({}).url
    librarian("Administrator", client)
    client.post(f"{SOURCES}add/", FORM | {"start_urls": other, "allow_private": "on"})
    client.post(f"{SOURCES}{permitted.pk}/change/", FORM | {"start_urls": other})
    rows = CrawlSource.objects.order_by("pk").values_list("start_urls", "allow_private", "depth")
    assert list(rows) == [(permitted.start_urls, True, 1), (other, False, 1)]


def test_the_form_names_bad_urls_and_cron_lines(client, library):
    librarian("Curator", client)
    response = client.post(
        f"{SOURCES}add/", FORM | {"start_urls": "museum", "schedule": "cron", "cron": "0 0 31 2 *"}
    )
    assert response.context["adminform"].form.errors.keys() == {"start_urls", "cron"}


def test_the_history_can_be_read_and_items_outlive_their_source(client, serve, crawl):
    page = '<img src="a.jpg"><img src="b.jpg">'
    site = serve({"/": page, "/a.jpg": photo(1), "/b.jpg": answer(Content_Type="<i>html")})
    run = crawl(site.url)
    librarian("Curator", client)
    assert "1 added" in client.get(SOURCES).text
    assert "1 added" in client.get("/admin/crawler/crawlrun/", {"source__id__exact": run.source_id}).text
    assert "new to the library" in client.get(run.get_absolute_url()).text
    assert (
        "&lt;i&gt;html" in client.get("/admin/crawler/event/", {"run": run.pk, "reason": "skipped.type"}).text
    )

    assert run.state == RunState.FINISHED
    client.post(f"{SOURCES}{run.source_id}/delete/", {"post": "yes"})
    assert (CrawlSource.objects.count(), Sighting.objects.get().original) == (0, Item.objects.get().original)
    assert f"{site.url}/a.jpg" in client.get("/admin/crawler/sighting/").text


def test_a_runs_summary_counts_pages_in_the_right_number():
    summaries = [CrawlRun(counts={"read.parsed": pages, "added.new": 3}).summary() for pages in (1, 1200)]
    assert summaries[0].startswith("1 page read, 3 added, 0 unchanged")
    assert summaries[1].startswith("1,200 pages read, 3 added")
