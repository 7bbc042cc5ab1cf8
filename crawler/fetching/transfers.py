"""One request through Scrapy's downloader, ended early if it stalls, runs too long or is of no use."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from crawler.fetching import resolver
from crawler.fetching.visits import Refusal, Rules
from crawler.reasons import Reason

CONNECTIONS = 16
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
    patience: float
    timer: asyncio.Timeout | None = None


class PatientHandler(HTTP11DownloadHandler):
    """Scrapy's own timeout covers a whole download, and so must be long enough for a video."""

    async def download_request(self, request: Request) -> Response:
        watch: _Watch = request.meta["watch"]
        async with asyncio.timeout(watch.patience) as watch.timer:
            return await super().download_request(request)


def header(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("latin-1").strip()


def media_type(headers: Headers) -> str:
    return header(headers, "Content-Type").partition(";")[0].strip().lower()


class Transfers:
    def __init__(self, crawler: Crawler, rules: Rules) -> None:
        self._crawler, self._rules = crawler, rules
        self._connections = asyncio.Semaphore(CONNECTIONS)
        self.bytes_received = 0
        crawler.signals.connect(self._on_headers, signals.headers_received)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    async def send(
        self, method: str, url: str, headers: dict[str, str], wanted: Wanted, path: Path | None = None
    ) -> Response:
        """The answer, whatever its status. With a `path`, the body goes there and not into memory."""
        meta = {
            "watch": _Watch(wanted, self._rules.patience),
            "download_maxsize": wanted.max_bytes,
            "body_file": path,
        }
        headers = {"User-Agent": self._rules.user_agent, "Accept": wanted.accept, **headers}
        request = Request(url, method=method, headers=headers, meta=meta)
        async with self._connections:
            if self.bytes_received >= self._rules.byte_budget:
                raise Refusal(Reason.OVER_BUDGET)
            try:
                return await self._crawler.engine.download_async(request)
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
        if watch.timer and not watch.timer.expired():
            earned = (watch.timer.when() or 0) + len(data) / SLOWEST_RATE
            watch.timer.reschedule(min(earned, asyncio.get_running_loop().time() + watch.patience))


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
