"""Costly searches take turns, so that they cannot starve cheap ones of a process's threads or its core."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from search.errors import BadQuery

# One works and the others wait. A web process needs more threads than this.
MOST_ADMITTED = 40

_places = threading.Semaphore(MOST_ADMITTED)
_turn = threading.Lock()


class Busy(BadQuery):
    """The query is sound, and may be asked again later."""


class _Thread(threading.local):
    is_admitted = False


_thread = _Thread()


@contextmanager
def admitted() -> Iterator[None]:
    """Wait until no other thread does costly work, or raise Busy if too many wait already."""
    if _thread.is_admitted:
        yield
        return
    if not _places.acquire(blocking=False):
        raise Busy("query", _("The library is busy with other searches of this kind. Try again in a moment."))
    try:
        with _turn:
            _thread.is_admitted = True
            yield
    finally:
        _thread.is_admitted = False
        _places.release()
