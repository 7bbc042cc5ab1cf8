import json
import time
from pathlib import Path

import pytest

from crawler.models import CrawlSource
from crawler.runs import conduct
from tests.crawler.sites import Site


@pytest.fixture(autouse=True)
def resolve(monkeypatch):
    """Keeps every crawl on loopback, whatever the guard does. Call it to give names their answers."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "stub_resolver"))
    return lambda answers: monkeypatch.setenv("STUB_HOSTS", json.dumps(answers))


@pytest.fixture
def serve():
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def source_for(library):
    def make(*urls, **options):
        usual = {"name": "Museum", "delay": 0, "allow_private": True, "trusted": True}
        return CrawlSource.objects.create(start_urls="\n".join(urls), **usual | options)

    return make


@pytest.fixture
def crawl(source_for):
    """Runs a source, or a new one made from URLs and options, to its end."""

    def run(*urls, **options):
        source = urls[0] if isinstance(urls[0], CrawlSource) else source_for(*urls, **options)
        return conduct(source.open_run()[0].pk)

    return run


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait
