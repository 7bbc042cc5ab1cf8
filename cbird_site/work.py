"""Everything that has to happen between an item's arrival and its being found."""

from collections.abc import Callable
from functools import partial

from features.describing import describe_pending
from features.video.pending import cut_pending
from search.indexes.upkeep import update_indexes
from search.words.upkeep import index_pending_words

# Searches keep what is not yet in a segment in memory, so a long run seals it as it goes.
SEAL_EVERY = 250

Progress = Callable[[str, int, int], None]


def catch_up(workers: int, progress: Progress = lambda step, done, total: None) -> None:
    """Return when all that has arrived so far is searchable. `progress` is told each step's done and total."""
    cut_pending(workers, partial(progress, "Cutting"))
    describe_and_index(workers, progress)


def describe_and_index(workers: int, progress: Progress = lambda step, done, total: None) -> None:
    index_pending_words()
    sealed = 0

    def described(done: int, total: int) -> None:
        nonlocal sealed
        progress("Describing", done, total)
        if sealed + SEAL_EVERY <= done < total:
            update_indexes()
            sealed = done

    describe_pending(workers, described)
    update_indexes()
