"""The crawler: what it finds, how fast, and in how much memory.

The illustrated book is served on loopback and crawled by `cbird crawl`; each caption is then typed as a keyword
search. Saved pages are parsed and never crawled; their main pictures are model-labelled, and one page has none.
Rates are of whole processes, start-up included, on a generated site with throttling off: the median of three
turns beside a bare Scrapy spider that is handed every URL. The crawler also records each page and each sighting
in its database. Each page shows a captioned picture. In the first site these are 20 files in all, so that the time
is that of crawling and parsing; in the second each is a new file, which is decoded, stored and given keywords.
Memory is the sum of the peaks of the run's process and its fetching process.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from statistics import median

import psutil
from lxml import html
from scrapy.http import HtmlResponse

from benchmarks.generated_site import GeneratedSite, QuietHandler, generated_site, on_loopback
from benchmarks.harness import MANAGE, Options, Row, cbird, main, served
from crawler.parsing.iiif import parse_iiif
from crawler.parsing.page import parse_page

PAGES, SHARED_PICTURES, TURNS = 2000, 20, 3
NOWHERE = "http://saved.invalid/"
# Part of the URL of each page's main picture, at the largest size that the page's body offers.
MAIN_PICTURES = {
    "archive.org.he.xinhuanet.com.25340717.html": "xin_1930609030941390123198.jpg",
    "auto-presse.de-minisuv.html": "6486285_1_770x513",
    "bbc-1.html": "_84455751_84455749.jpg",
    "citylab-1.html": "/mr1/940.jpg",
    "die-tagespost.de.Demut.html": "58215_default-2280w",
    "ehow-2.html": "5547EF62-EAF5-4256-945D-0496F61C862F.jpg",
    "lemonde-1.html": "4628128_3_47fc",
    "medium-3.html": "/796/1*kbPh7V97eyRodSOw2-ALDw.png",
    "quanta-1.html": "LHF_2000x1000_O_Lede.gif",
    "rheinruhronline.de.essenwestviertel.html": "westviertelneu1_1038.jpg",
    "theverge.html": "DSC00889.jpg",
    "tmz-1.html": "0225-lupita-nyongo-getty-4.jpg",
    "winfuture.de-NASA.html": "/1920/46877.jpg",
}


class FolderHandler(QuietHandler, SimpleHTTPRequestHandler):
    pass


def book(options: Options) -> Iterator[Row]:
    folder = options.data / "site"
    files = sorted(path.name for path in (folder / "images").iterdir())
    with tempfile.TemporaryDirectory(dir=options.work) as home:
        with on_loopback(partial(FolderHandler, directory=folder)) as url:
            cbird(Path(home), "crawl", url, "--allow-private", "--delay", "0")
        with served(Path(home)) as api:
            items = api.http.get("/api/v1/items/?limit=1000").json()["results"]
            found = [
                name in api.names({"type": "keywords", "text": words}, 3) for name, words in _captions(folder)
            ]
    names = sorted(item["name"] for item in items)
    once = sum(names.count(name) == 1 for name in files)
    yield Row("Book: illustrations that arrive once", "", f"all {len(files)}", str(once), names == files)
    share = sum(found) / len(found)
    measure = f"Book: {len(found)} captions find their picture in the first three"
    yield Row(measure, "", "95%", f"{share:.1%}", share >= 0.95)


def _captions(folder: Path) -> Iterator[tuple[str, str]]:
    """Each picture's file name, and its caption's words without the figure's number."""
    for caption in html.parse(folder / "index.html").xpath("//span[@class='caption']"):
        words = re.findall(r"[^\W\d]+", caption.text_content().lower().removeprefix("fig."))
        yield caption.xpath("preceding::img[1]/@src")[0].rpartition("/")[2], " ".join(words)


def saved(options: Options) -> Iterator[Row]:
    urls = {}
    for path in (options.data / "pages").glob("*.html"):
        page = HtmlResponse(NOWHERE, body=path.read_bytes())
        urls[path.name] = [find.url for find in parse_page(page.text, NOWHERE, page.encoding).finds]
    right = sum(any(part in url for url in urls[name]) for name, part in MAIN_PICTURES.items())
    measure = f"{len(urls)} saved pages parse; those that give their main picture"
    yield Row(measure, "", f"all {len(MAIN_PICTURES)} with one", str(right), right == len(MAIN_PICTURES))
    documents = [parse_iiif(path.read_bytes(), NOWHERE) for path in (options.data / "iiif").glob("*.json")]
    read = sum(bool(document.finds or document.indexes) for document in documents)
    measure = "IIIF files that give pictures or members"
    yield Row(measure, "", f"all {len(documents)}", str(read), read == len(documents))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def rate(options: Options) -> Iterator[Row]:
    with generated_site(PAGES, SHARED_PICTURES) as site:
        yield from _race(options, site, "Crawling and parsing 2,000 pages", TURNS, target=0.7)


def intake(options: Options) -> Iterator[Row]:
    with generated_site(PAGES, PAGES) as site, tempfile.TemporaryDirectory(dir=options.work) as home:
        first = _excavate(site, Path(home))
        measure = "2,000 pages and 2,000 new pictures, crawled and catalogued"
        yield Row(measure, "", "", f"{PAGES / first.seconds:,.0f} pages/s")
        before = site.pictures_sent.value
        second = _excavate(site, Path(home))
        again = site.pictures_sent.value - before
        yield Row(
            "Pictures that a repeat crawl downloads", f"first crawl {before:,}", "0", str(again), again == 0
        )
        yield Row("The repeat crawl", "", "", f"{PAGES / second.seconds:,.0f} pages/s")


def memory(options: Options) -> Iterator[Row]:
    small, large = (_memory_for(options, pages) for pages in (PAGES, 10 * PAGES))
    baseline = f"{small:.0f} MB at 2,000"
    yield Row(
        "Memory at 20,000 pages", baseline, "flat (within 10%)", f"{large:.0f} MB", large <= 1.1 * small
    )


def _memory_for(options: Options, pages: int) -> float:
    with (
        generated_site(pages, SHARED_PICTURES) as site,
        tempfile.TemporaryDirectory(dir=options.work) as home,
    ):
        return _excavate(site, Path(home)).megabytes


def _race(options: Options, site: GeneratedSite, measure: str, turns: int, target: float) -> Iterator[Row]:
    bare, ours = [], []
    for _ in range(turns):
        with tempfile.TemporaryDirectory(dir=options.work) as folder:
            home = Path(folder)
            (home / "urls.txt").write_text("\n".join(site.urls()))
            bare.append(_cost(site, home, "bare", str(home / "urls.txt")))
            ours.append(_excavate(site, home))
    theirs, mine = (site.pages / median(cost.seconds for cost in costs) for costs in (bare, ours))
    measured = f"{mine:,.0f} pages/s, {mine / theirs:.0%}"
    yield Row(
        measure, f"bare Scrapy {theirs:,.0f} pages/s", f"{target:.0%}", measured, mine >= target * theirs
    )
    theirs, mine = (median(cost.cpu_seconds for cost in costs) for costs in (bare, ours))
    yield Row("The same, CPU time of all processes", f"bare Scrapy {theirs:.1f} s", "", f"{mine:.1f} s")


def _excavate(site: GeneratedSite, home: Path) -> Cost:
    cbird(home, "migrate")
    return _cost(site, home, "excavator", site.urls()[0])


def _cost(site: GeneratedSite, home: Path, *arguments: str) -> Cost:
    command = [sys.executable, "-m", "benchmarks.crawl_contestants", *arguments]
    environment = os.environ | {"CBIRD_HOME": str(home), "DJANGO_SETTINGS_MODULE": "cbird_site.settings"}
    peaks: dict[str, int] = {}
    before, start = os.times(), time.perf_counter()
    with psutil.Popen(command, env=environment, cwd=MANAGE.parent, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                # Forks that decode pictures have their parent's command line, and share its memory.
                for member in (process, *process.children()):
                    name = " ".join(member.cmdline())
                    peaks[name] = max(peaks.get(name, 0), member.memory_info().rss)
            time.sleep(0.1)
        seconds, after = time.perf_counter() - start, os.times()
        if int(process.stdout.read() or 0) != site.pages + site.pictures:
            raise RuntimeError(f"the {arguments[0]} crawl missed some of the site")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, sum(size for name, size in peaks.items() if name) / 2**20)


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    "book": book,
    "saved": saved,
    "rate": rate,
    "intake": intake,
    "memory": memory,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
