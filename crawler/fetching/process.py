"""A run's handle on its fetching process. Scrapy's reactor cannot start twice, so each run has its own."""

import os
import subprocess
import sys
from multiprocessing import Pipe
from typing import Self

from catalog.imports import importable
from crawler.fetching.visits import Result, Rules, Visit


class FetcherDiedError(Exception):
    def __str__(self) -> str:
        return "the fetching process ended unexpectedly"


class Fetcher:
    def __init__(self, rules: Rules) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "crawler.fetching", str(theirs.fileno()), str(os.getpid())],
                env=os.environ | importable(),
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the run to handle.
                start_new_session=True,
            )
        self._connection.send(rules)

    def send(self, visits: list[Visit]) -> None:
        try:
            self._connection.send(visits)
        except ConnectionError as error:
            raise FetcherDiedError from error

    def receive(self, timeout: float) -> list[Result]:
        """The results that are ready, waiting up to `timeout` seconds for the first."""
        results: list[Result] = []
        try:
            while self._connection.poll(0 if results else timeout):
                results += self._connection.recv()
        except (EOFError, OSError) as error:
            raise FetcherDiedError from error
        return results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # It holds nothing that is not asked for again: what is pending is in the database.
        self.process.kill()
        self.process.wait()
        self._connection.close()
