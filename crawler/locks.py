"""One process at a time crawls a source. Its lock dies with it, and then any other may resume the run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from catalog.locks import Timeout, library_lock


@contextmanager
def source_lock(source_id: int) -> Iterator[bool]:
    """Whether this process got it."""
    with ExitStack() as held:
        try:
            held.enter_context(library_lock(f"crawl-{source_id}", wait=False))
        except Timeout:
            is_mine = False
        else:
            is_mine = True
        yield is_mine


def is_being_crawled(source_id: int) -> bool:
    with source_lock(source_id) as is_mine:
        return not is_mine
