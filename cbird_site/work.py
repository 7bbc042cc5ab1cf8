"""Everything that has to happen between an item's arrival and its being found."""

from collections.abc import Callable
from functools import partial

from cbird_site.learning import learn
from features.describing import describe_pending
from features.video.pending import cut_pending
from search.indexes.sealing import sealing
from search.indexes.upkeep import update_indexes
from search.words.upkeep import index_pending_words

Progress = Callable[[str, int, int], None]


def catch_up(workers: int, progress: Progress = lambda step, done, total: None) -> None:
    """Return when all that has arrived so far is searchable. `progress` is told each step's done and total."""
    cut_pending(workers, partial(progress, "Cutting"))
    describe_and_index(workers, progress)
    learn(workers, partial(progress, "Learning"))


def describe_and_index(workers: int, progress: Progress = lambda step, done, total: None) -> None:
    index_pending_words()
    describe_pending(workers, sealing(partial(progress, "Describing")))
    update_indexes()
