"""The `semantic` extra's share of the work. Without its models, that work stays pending and all else goes on."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from django.conf import settings
from filelock import FileLock, Timeout

from catalog.locks import library_lock
from features.learned.client import Unavailable
from features.learned.describing import learn_pending, unlearned_stills
from features.learned.suggesting import suggest_some
from search.indexes.sealing import sealing
from search.indexes.upkeep import update_indexes

logger = logging.getLogger(__name__)


def learn(workers: int, progress: Callable[[int, int], None] = lambda done, total: None) -> bool:
    """Describe and index the stills that lack learned features. Returns whether the models could be had."""
    if not settings.CBIRD_SEMANTIC:
        return False
    if not unlearned_stills().exists():
        return True
    try:
        learn_pending(workers, sealing(progress))
    except Unavailable as error:
        _warn_once(error.cause)
        return False
    finally:
        update_indexes()
    return True


def learn_and_suggest(workers: int) -> None:
    """For the background: one process a machine does this, and new pictures come before keywords."""
    with suppress(Timeout, Unavailable), FileLock(settings.CBIRD_HOME / "learning.lock", blocking=False):
        while learn(workers):
            with library_lock("suggesting", wait=False):
                if not suggest_some():
                    return


@cache
def _warn_once(cause: str) -> None:
    logger.warning("Search by meaning is off until its models can be had. %s", cause)
