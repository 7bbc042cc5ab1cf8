"""The pace at which one host is asked."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from crawler.fetching.visits import Refusal
from crawler.reasons import Reason

UNTHROTTLED_REQUESTS = 8
LONGEST_WAIT = 300.0
"""A host that asks for a longer wait, in seconds, is left alone for the rest of the run."""
FAILURES_IN_A_ROW = 12
"""After this many stalled or broken connections, a host is taken to be down."""


class Throttle:
    """One request at a time, with a pause after each, so that a slow server is asked more slowly."""

    def __init__(self, pause: float) -> None:
        self._pause = pause
        self._alone = asyncio.Semaphore(1)
        self._together = asyncio.Semaphore(UNTHROTTLED_REQUESTS)
        self._last_answer = self._not_before = -LONGEST_WAIT
        self._failures = 0
        self._closed: tuple[Reason, str] | None = None

    def slow_to(self, crawl_delay: float) -> None:
        self._pause = max(self._pause, crawl_delay)
        if crawl_delay > LONGEST_WAIT:
            self._closed = Reason.COME_BACK_LATER, f"Crawl-delay: {crawl_delay:g}"

    def hold_for(self, seconds: float) -> None:
        self._not_before = max(self._not_before, monotonic() + seconds)
        if seconds > LONGEST_WAIT:
            self._closed = Reason.COME_BACK_LATER, f"Retry-After: {seconds:.0f}"

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._alone if self._pause else self._together:
            while not self._closed and (wait := self._next_turn() - monotonic()) > 0:
                await asyncio.sleep(wait)
            if self._closed:
                raise Refusal(*self._closed)
            try:
                yield
                self._failures = 0
            except Refusal as refusal:
                self._failures += refusal.reason in (Reason.TIMEOUT, Reason.CONNECTION)
                if self._failures >= FAILURES_IN_A_ROW:
                    self._closed = refusal.reason, "the host has stopped answering"
                raise
            finally:
                self._last_answer = monotonic()

    def _next_turn(self) -> float:
        return max(self._last_answer + self._pause, self._not_before)


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for. It holds a number or a date (RFC 9110, 10.2.3)."""
    if header.isascii() and header.isdigit():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
