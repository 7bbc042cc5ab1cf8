"""When pyramids are made: a scan's in the background, any other at first need. Ingest never waits for one."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db.models import F
from filelock import FileLock, Timeout

from catalog.errors import Unreadable
from catalog.iiif.pyramid import Pyramid, store_pyramid
from catalog.iiif.service import ImageService
from catalog.images.names import pyramid_name
from catalog.models import Item, Still
from catalog.processes import run_apart

# From this many pixels on, making a pyramid takes longer than a visitor should wait.
SCAN_PIXELS = 50_000_000
PATIENCE_SECONDS = 45
BUILDING_SECONDS = 1800
# A picture that could not be read is left alone for this long.
REST_SECONDS = 3600

logger = logging.getLogger(__name__)


class Busy(Exception):
    """Other requests have kept this one waiting too long."""


@contextmanager
def open_pyramid(service: ImageService) -> Iterator[Pyramid]:
    """The picture's pyramid, made now if need be. Raises Busy or Unreadable."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not _is_stored(service):
        if cause := cache.get(_failure_key(service)):
            raise Unreadable(cause)
        if time.monotonic() > deadline:
            raise Busy
        try:
            with suppress(Timeout):
                _build(service, wait=0.2)
        except Unreadable as error:
            _note_failure(service, error)
            raise
        if _drop_if_deleted(service):
            raise Unreadable("it has been deleted")
    with default_storage.open(pyramid_name(service.key)) as file:
        yield Pyramid(service.grid, file)


def build_for_scans() -> None:
    """Give every published scan its pyramid."""
    scans = Item.objects.published().alias(pixels=F("width") * F("height")).filter(pixels__gte=SCAN_PIXELS)
    lacking = [
        service
        for service in ImageService.all_of(scans)
        if not _is_stored(service) and not cache.get(_failure_key(service))
    ]
    for service, outcome in run_apart(_build, lacking, 1, BUILDING_SECONDS) if lacking else ():
        if isinstance(outcome, Unreadable):
            _note_failure(service, outcome)
        _drop_if_deleted(service)


def _build(service: ImageService, wait: float = -1) -> None:
    """A machine decodes one scan and one smaller picture at a time, which bounds the memory taken."""
    kind = "scan" if service.width * service.height >= SCAN_PIXELS else "picture"
    with FileLock(settings.CBIRD_HOME / f"pyramid-of-{kind}.lock", timeout=wait):
        if not _is_stored(service):
            store_pyramid(service)


def _is_stored(service: ImageService) -> bool:
    return default_storage.exists(pyramid_name(service.key))


def _drop_if_deleted(service: ImageService) -> bool:
    """A takedown during the build found no pyramid to delete."""
    if deleted := not Still.objects.filter(key=service.key).exists():
        default_storage.delete(pyramid_name(service.key))
    return deleted


def _failure_key(service: ImageService) -> str:
    return f"pyramid-failure:{service.key}"


def _note_failure(service: ImageService, error: Unreadable) -> None:
    logger.error("Item %d cannot be zoomed: %s. Run `cbird verify`.", service.item, error)
    cache.set(_failure_key(service), str(error), REST_SECONDS)
