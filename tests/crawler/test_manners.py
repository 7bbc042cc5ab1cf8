"""What a site's owner can ask of the crawler."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest

from catalog.models import Item
from crawler.fetching.robots import Robots
from crawler.fetching.throttle import retry_after
from crawler.fetching.visits import Refusal
from crawler.models import RunState
from crawler.reasons import Reason
from tests.crawler.sites import answer, photo, redirect


@pytest.mark.parametrize(
    ("status", "text", "allowed"),
    [
        (200, "User-agent: *\nDisallow: /a/", False),
        (200, "\ufeffUser-agent: *\r\nDisallow: /a/\r\n", False),
        (200, "User-agent: *\nDisallow: /a/\nAllow: /a/b", True),
        (200, "User-agent: *\nDisallow: /*.jpg$", False),
        (200, "User-agent: *\nDisallow: /\n\nUser-agent: CBIRD\nDisallow:", True),
        (200, "User-agent: C-BIRD\nDisallow: /", False),
        (200, "User-agent: other\nDisallow: /", True),
        (200, "User-agent: bird\nDisallow:\n\nUser-agent: *\nDisallow: /", False),
        (200, "User-agent: cbird\nDisallow: /x\n\nUser-agent: cbird\nDisallow: /a", False),
        (404, "", True),
        (403, "", True),
        (429, "", False),
        (503, "", False),
    ],
)
def test_robots_files_are_read_as_rfc_9309_says(status, text, allowed):
    try:
        Robots.from_answer(status, text.encode()).check("http://museum.test/a/b.jpg")
    except Refusal:
        assert not allowed
    else:
        assert allowed


def test_retry_after_is_a_number_or_a_date():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retry_after(soon) == pytest.approx(3600, abs=60)
    assert [retry_after(text) for text in ("120", "", "soon", "²")] == [120, None, None, None]


def test_robots_files_and_directives_are_obeyed_on_every_host_and_hop(serve, crawl):
    cdn = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    pages = ["private/", "hop", "noindex", "noimageindex", "nofollow", "header"]
    site = serve(
        {
            "/robots.txt": redirect("/rules.txt"),
            "/rules.txt": "User-agent: *\nDisallow: /private/",
            "/": "".join(f'<a href="{page}">x</a>' for page in pages)
            + f'<a rel="nofollow" href="no1">x</a><img src="{cdn.url}/no2.jpg"><img src="withheld.jpg">',
            "/hop": redirect("/private/no3"),
            "/noindex": '<meta name="robots" content="NOINDEX"><img src="no4.jpg"><a href="followed">x</a>',
            "/noimageindex": '<meta name="cbird" content="noimageindex"><img src="no5.jpg">',
            "/nofollow": '<meta name="robots" content="nofollow"><a href="no6">x</a><img src="a.jpg">',
            "/header": answer(body=b'<img src="no7.jpg">', Content_Type="text/html", X_Robots_Tag="none"),
            "/sitemap.xml": "<urlset><url><loc>/noindex</loc><image><loc>/no4.jpg</loc></image></url></urlset>",
            "/followed": '<meta name="googlebot" content="noindex"><img src="b.jpg">',
            "/withheld.jpg": answer(body=photo(3), X_Robots_Tag="noindex"),
            "/a.jpg": photo(1),
            "/b.jpg": photo(2),
        }
    )
    run = crawl(site.url)
    assert sorted(Item.objects.values_list("name", flat=True)) == ["a.jpg", "b.jpg"]
    assert [path for path in site.paths() if "private" in path or path[3:4].isdigit()] == []
    assert cdn.paths() == ["/robots.txt"]
    assert run.counts[Reason.ROBOTS] == 3
    assert all(request.headers["User-Agent"].startswith("cbird/") for request in site.requests)


def test_crawl_delay_and_retry_after_set_the_least_wait(serve, crawl):
    def busy_once(handler):
        site.pages["/a"] = "<p>Here now</p>"
        answer(429, Retry_After=1)(handler)

    site = serve(
        {
            "/robots.txt": "User-agent: *\nCrawl-delay: 0.2",
            "/": '<a href="a">x</a><a href="b">x</a>',
            "/a": busy_once,
            "/b": "<p>Here</p>",
        }
    )
    run = crawl(site.url)
    assert run.counts == {Reason.PARSED: 3}
    for request, following in pairwise(site.requests):
        assert following.time - request.time >= (1 if request.status == 429 else 0.2)


def test_a_host_that_is_in_trouble_is_left_alone(serve, crawl):
    broken = serve({"/robots.txt": answer(500), "/": "<p>Hello</p>"})
    away = serve({"/": answer(503, Retry_After=86400)})
    run = crawl(broken.url, away.url)
    assert (run.state, run.counts) == (RunState.FAILED, {Reason.NO_ROBOTS: 1, Reason.COME_BACK_LATER: 1})
    assert set(broken.paths()) == {"/robots.txt"}
    assert away.paths() == ["/robots.txt", "/"]
