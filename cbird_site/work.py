"""Everything that has to happen between an item's arrival and its being found."""

from collections.abc import Callable
from functools import partial

from django.db.models import Count, Max, Sum

from catalog.models import Still
from cbird_site.learning import learn
from features.describing import describe_pending
from features.models import Watermark
from features.video.pending import cut_pending, pending_videos
from search.indexes.sealing import sealing
from search.indexes.upkeep import update_indexes
from search.words.upkeep import index_pending_words

Progress = Callable[[str, int, int], None]


def catch_up(workers: int, progress: Progress = lambda step, done, total: None) -> None:
    """Return when all that has arrived so far is searchable. `progress` is told each step's done and total."""
    cut_pending(workers, partial(progress, "Cutting"))
    describe_and_index(workers, progress)
    learn(workers, partial(progress, "Learning"))


def signs_of_work() -> object:
    """A value that changes when stills arrive, videos are to be cut, or what failed is to be tried again."""
    return (
        Still.objects.aggregate(Max("pk")),
        pending_videos().aggregate(Count("pk"), Sum("pk")),
        Watermark.objects.aggregate(Sum("deletions", default=0)),
    )


def describe_and_index(workers: int, progress: Progress = lambda step, done, total: None) -> None:
    index_pending_words()
    describe_pending(workers, sealing(partial(progress, "Describing")))
    update_indexes()
