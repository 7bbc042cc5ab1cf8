"""One request through Scrapy's HTTP client, ended early if it stalls, runs too long or is of no use.

Requests pass by Scrapy's own queues, which would only repeat the throttle, and cost a third of a quick request.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Headers, Response

from crawler.fetching import resolver
from crawler.fetching.visits import Refusal, Rules
from crawler.reasons import Reason

CONNECTIONS = 16
LONGEST_SECONDS = 2 * 3600
SLOWEST_RATE = 4096
"""Bytes a second. A server that sends less uses up the crawl's patience, as one that sends nothing does."""


@dataclass(frozen=True)
class Wanted:
    max_bytes: int
    accept: str
    takes_type: Callable[[str], bool]
    """Whether a body of this media type is worth downloading."""


@dataclass
class _Watch:
    wanted: Wanted
    timer: asyncio.Timeout
    """Each byte puts it off. Scrapy's own timeout covers a whole download, and must be long enough for a video."""


def header(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("latin-1").strip()


def media_type(headers: Headers) -> str:
    return header(headers, "Content-Type").partition(";")[0].strip().lower()


class Transfers:
    def __init__(self, crawler: Crawler, rules: Rules) -> None:
        self._rules = rules
        self._handler = HTTP11DownloadHandler.from_crawler(crawler)
        self._compression = HttpCompressionMiddleware.from_crawler(crawler)
        self._connections = asyncio.Semaphore(CONNECTIONS)
        self.bytes_received = 0
        crawler.signals.connect(self._on_headers, signals.headers_received)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    async def send(
        self, method: str, url: str, headers: dict[str, str], wanted: Wanted, path: Path | None = None
    ) -> Response:
        """The answer, whatever its status. With a `path`, the body goes there and not into memory."""
        meta = {
            "download_maxsize": wanted.max_bytes,
            "download_timeout": LONGEST_SECONDS,
            "body_file": path,
            "verbatim_url": True,  # it is normalized already
        }
        headers = {"User-Agent": self._rules.user_agent, "Accept": wanted.accept, **headers}
        request = Request(url, method=method, headers=headers, meta=meta)
        self._compression.process_request(request)
        async with self._connections:
            if self.bytes_received >= self._rules.byte_budget:
                raise Refusal(Reason.OVER_BUDGET)
            try:
                async with asyncio.timeout(self._rules.patience) as timer:
                    request.meta["watch"] = _Watch(wanted, timer)
                    response = await self._handler.download_request(request)
                return cast(Response, await self._compression.process_response(request, response))
            except Exception as error:
                raise _explain(error, url, wanted) from error

    def _on_headers(self, headers: Headers, body_length: int | str, request: Request) -> None:
        if body_length and not request.meta["watch"].wanted.takes_type(media_type(headers)):
            raise exceptions.StopDownload(fail=False)

    def _on_bytes(self, data: bytes, request: Request) -> None:
        self.bytes_received += len(data)
        if self.bytes_received > self._rules.byte_budget:
            raise exceptions.StopDownload(fail=True)
        watch: _Watch = request.meta["watch"]
        if not watch.timer.expired():
            earned = (watch.timer.when() or 0) + len(data) / SLOWEST_RATE
            watch.timer.reschedule(min(earned, asyncio.get_running_loop().time() + self._rules.patience))


def too_large(max_bytes: int) -> Refusal:
    return Refusal(Reason.TOO_LARGE, f"the limit is {max_bytes / 2**20:,.0f} MB")


def _explain(error: Exception, url: str, wanted: Wanted) -> Refusal:
    match error:
        case exceptions.StopDownload():
            return Refusal(Reason.OVER_BUDGET)
        case TimeoutError() | exceptions.DownloadTimeoutError():
            return Refusal(Reason.TIMEOUT)
        case exceptions.DownloadCancelledError() | exceptions.IgnoreRequest():
            return too_large(wanted.max_bytes)
        case exceptions.CannotResolveHostError():
            if address := resolver.refused.get(urlsplit(url).hostname or ""):
                return Refusal(Reason.PRIVATE, address)
            return Refusal(Reason.CONNECTION, "there is no such host")
        case exceptions.DownloadConnectionRefusedError():
            return Refusal(Reason.CONNECTION, "the host refused it")
        case exceptions.DecompressionError():
            return Refusal(Reason.UNREADABLE, "its compression is damaged")
        case exceptions.DownloadFailedError() if any(
            sign in str(error) for sign in ("SSL", "service_identity")
        ):
            return Refusal(Reason.CERTIFICATE)
        case exceptions.DownloadFailedError() | exceptions.ResponseDataLossError():
            return Refusal(Reason.CONNECTION, "the answer broke off")
    return Refusal(Reason.CONNECTION, str(error) or type(error).__name__)
