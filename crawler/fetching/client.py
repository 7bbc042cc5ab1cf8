"""Polite requests: each hop of a redirect obeys robots.txt and waits its turn at its host."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from scrapy.http import Response

from crawler.fetching.robots import FRESH_SECONDS, Robots
from crawler.fetching.throttle import Throttle, retry_after
from crawler.fetching.transfers import Transfers, Wanted, header
from crawler.fetching.visits import Refusal, Rules, Version
from crawler.parsing.urls import Base, origin
from crawler.reasons import Reason

MAX_REDIRECTS = 10
BACK_OFF_SECONDS = (0.5, 2.0)
"""The wait before each further try, unless the server names one."""
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING_TROUBLE = (408, 429, 500, 502, 503, 504)
_ROBOTS_FILE = Wanted(16 * 2**20, "text/plain,*/*;q=0.5", lambda media_type: True)


class Client:
    def __init__(self, transfers: Transfers, rules: Rules) -> None:
        self._transfers = transfers
        self._throttles: dict[str, Throttle] = defaultdict(lambda: Throttle(rules.delay))
        self._robots: dict[str, tuple[float, asyncio.Task[Robots]]] = {}

    async def get(
        self, url: str, wanted: Wanted, known: Version, may_go_to: Callable[[str], bool], path: Path | None
    ) -> Response:
        """The answer at the end of the redirects. Its status is 304 if `known` is still current."""
        for _ in range(MAX_REDIRECTS + 1):
            (await self.robots(url)).check(url)
            response = await self._get_if_changed(url, wanted, known, path)
            if response.status not in _REDIRECTS:
                return response
            url = _redirect_target(response, url)
            if not may_go_to(url):
                raise Refusal(Reason.OUT_OF_SCOPE, url)
        raise Refusal(Reason.REDIRECT, f"more than {MAX_REDIRECTS} in a row")

    async def robots(self, url: str) -> Robots:
        site = origin(url)
        if site not in self._robots or self._robots[site][0] < monotonic():
            self._robots[site] = monotonic() + FRESH_SECONDS, asyncio.create_task(self._read_robots(site))
        return await self._robots[site][1]

    async def _read_robots(self, site: str) -> Robots:
        url = f"{site}/robots.txt"
        try:
            for _ in range(MAX_REDIRECTS + 1):
                response = await self._send("GET", url, {}, _ROBOTS_FILE)
                if response.status not in _REDIRECTS:
                    break
                url = _redirect_target(response, url)
        except Refusal as refusal:
            return Robots(unreachable=(refusal.reason, refusal.detail))
        robots = Robots.from_answer(response.status, response.body)
        self._throttle(url=f"{site}/").slow_to(robots.crawl_delay)
        return robots

    async def _get_if_changed(self, url: str, wanted: Wanted, known: Version, path: Path | None) -> Response:
        if url != known.location:
            return await self._send("GET", url, {}, wanted, path)
        conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        conditions = {name: value for name, value in conditions.items() if value}
        if path and not conditions:
            # The server gave nothing to ask by, so a file counts as changed only if its length has.
            response = await self._send("HEAD", url, {}, wanted)
            length = header(response.headers, "Content-Length")
            if response.status in (405, 501) or (response.status == 200 and length in ("", str(known.size))):
                return response.replace(status=304)
        return await self._send("GET", url, conditions, wanted, path)

    async def _send(
        self, method: str, url: str, headers: dict[str, str], wanted: Wanted, path: Path | None = None
    ) -> Response:
        throttle = self._throttle(url)
        back_offs = list(BACK_OFF_SECONDS)
        while True:
            try:
                async with throttle.turn():
                    response = await self._transfers.send(method, url, headers, wanted, path)
                    if response.status not in _PASSING_TROUBLE:
                        return response
                    # Set within the turn, so that no request which is waiting slips out first.
                    if asked := retry_after(header(response.headers, "Retry-After")):
                        throttle.hold_for(asked)
                    elif response.status in (429, 503):
                        throttle.hold_for(BACK_OFF_SECONDS[-1])
                if not back_offs:
                    return response
            except Refusal as refusal:
                if refusal.reason is not Reason.CONNECTION or not back_offs:
                    raise
            await asyncio.sleep(back_offs.pop(0))

    def _throttle(self, url: str) -> Throttle:
        return self._throttles[origin(url).partition("://")[2]]


def _redirect_target(response: Response, url: str) -> str:
    location = (response.headers.get("Location") or b"").decode(errors="replace")
    if target := Base(url).resolve(location):
        return target
    raise Refusal(Reason.REDIRECT, "it names no http or https address")
