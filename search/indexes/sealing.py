"""Searches keep what is not yet in a segment in memory, so a long run seals it as it goes."""

from collections.abc import Callable

from search.indexes.upkeep import seal

SEAL_EVERY = 250


def sealing(progress: Callable[[int, int], None]) -> Callable[[int, int], None]:
    """`progress`, which now also updates the indexes after every so many stills."""
    sealed = 0

    def told(done: int, total: int) -> None:
        nonlocal sealed
        progress(done, total)
        if sealed + SEAL_EVERY <= done < total:
            seal(SEAL_EVERY // 2)  # fewer are left if another machine has just done so
            sealed = done

    return told
