"""The fetching process: a Scrapy spider that makes the visits it is sent, for as long as its parent lives."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator
from dataclasses import replace
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.task import LoopingCall

from crawler.fetching.client import Client
from crawler.fetching.resolver import GuardedResolver
from crawler.fetching.transfers import CONNECTIONS, Transfers
from crawler.fetching.visitor import Visitor
from crawler.fetching.visits import Result, Rules, Visit
from crawler.reasons import Reason

logger = logging.getLogger(__name__)

REPORT_SECONDS = 0.1
"""Results are sent in batches, each of which the run records in one transaction."""

# Scrapy's lists are emptied, so that nothing a later release adds is switched on unseen:
# no console, no remote control, no proxy from the environment, no cookies, and no handler of `file:` or `s3:`.
SETTINGS: dict[str, Any] = {
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOAD_HANDLERS_BASE": {},
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "TWISTED_DNS_RESOLVER": GuardedResolver,
    "DOWNLOAD_WARNSIZE": 0,
    "CONCURRENT_REQUESTS": CONNECTIONS,
    "CONCURRENT_REQUESTS_PER_DOMAIN": CONNECTIONS,
    "LOG_LEVEL": "ERROR",
    "LOG_VERSIONS": [],
}


class Excavator(Spider):
    name = "excavator"
    connection: Connection
    parent_id: int

    async def start(self) -> AsyncIterator[Any]:
        rules: Rules = self.settings["CRAWL_RULES"]
        self._transfers = Transfers(self.crawler, rules)
        self._visitor = Visitor(Client(self._transfers, rules), rules)
        self._tasks: set[asyncio.Task[None]] = set()
        self._finished: list[Result] = []
        self._outbox: SimpleQueue[list[Result]] = SimpleQueue()
        # The pipe has threads of its own, so that a busy parent never holds up a download.
        threading.Thread(target=self._listen, args=[asyncio.get_running_loop()], daemon=True).start()
        threading.Thread(target=self._report, daemon=True).start()
        # A timer of Twisted's own, since only then does its reactor forget each request's cancelled timeout.
        await maybe_deferred_to_future(LoopingCall(self._flush).start(REPORT_SECONDS))
        yield

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            while os.getppid() == self.parent_id:
                if self.connection.poll(0.2):
                    loop.call_soon_threadsafe(self._begin, self.connection.recv())
        finally:
            os._exit(0)

    def _report(self) -> None:
        try:
            while True:
                self.connection.send(self._outbox.get())
        finally:
            os._exit(0)

    def _begin(self, visits: list[Visit]) -> None:
        self._tasks.update(asyncio.create_task(self._make(visit)) for visit in visits)

    async def _make(self, visit: Visit) -> None:
        try:
            result = await self._visitor.visit(visit)
        except Exception as error:
            logger.exception("Could not read %s", visit.urls[0])
            result = Result(visit.id, Reason.UNREADABLE, f"{type(error).__name__}: {error}")
        self._finished.append(result)
        self._tasks.discard(asyncio.current_task())
        if not self._tasks:
            self._flush()

    def _flush(self) -> None:
        if self._finished:
            self._finished[-1] = replace(self._finished[-1], bytes_received=self._transfers.bytes_received)
            self._outbox.put(self._finished)
            self._finished = []


def run(connection: Connection, parent_id: int) -> None:
    process = AsyncCrawlerProcess({**SETTINGS, "CRAWL_RULES": connection.recv()})
    process.crawl(Excavator, connection=connection, parent_id=parent_id)
    process.start(install_signal_handlers=False)
