"""The two programs that the crawl benchmark times. Each runs in a process of its own."""

import sys
from pathlib import Path


def bare_spider(url_list: str) -> None:
    """Scrapy as it comes, with as many requests at once as the crawler makes. It is handed every URL."""
    from scrapy import Spider
    from scrapy.crawler import AsyncCrawlerProcess

    class Bare(Spider):
        name = "bare"
        start_urls = Path(url_list).read_text().split()

        def parse(self, response: object) -> None:
            pass

    settings = {
        "LOG_LEVEL": "ERROR",
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
        **dict.fromkeys(["TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "HTTPPROXY_ENABLED"], False),
    }
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(Bare)
    process.crawl(crawler)
    process.start()
    assert crawler.stats
    print(crawler.stats.get_value("downloader/response_status_count/200"))


def excavator(url: str) -> None:
    """`cbird crawl` up to the point where it waits for features."""
    from cbird_site.cli import set_up

    set_up("crawl")
    from crawler.ad_hoc import crawl_now
    from crawler.models import CrawlSource

    wishes = CrawlSource(start_urls=url, allow_private=True, delay=0, depth=20, max_pages=10**6)
    print(sum(crawl_now(wishes, None, lambda run: None).counts.values()))


if __name__ == "__main__":
    {"bare": bare_spider, "excavator": excavator}[sys.argv[1]](sys.argv[2])
