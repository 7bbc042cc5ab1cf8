"""Which stored files the rows call for, and those that none does."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import PurePosixPath

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, models
from django.utils import timezone

from catalog.images.names import SIZES, mask_name, pyramid_name, rendition_name
from catalog.models import Still
from catalog.models.curation import Tombstone
from cbird_site.preservation.findings import Finding
from search.models import Upload

LOST_AND_FOUND = "lost-and-found"
# Files are stored before their rows, and cutting a long video may leave hours between the two.
GRACE = timedelta(days=1)


def called_for(database: str = DEFAULT_DB_ALIAS) -> Iterator[tuple[str, bool]]:
    """Each name in storage that a row leads to, and whether there must be such a file."""
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, models.FileField):
                names = model._base_manager.using(database).values_list(field.name, flat=True)
                yield from ((name, True) for name in names if name)
    for keys, needed in (
        (Still.objects.using(database).order_by().values_list("key", flat=True), True),
        (Upload.objects.using(database).values_list("token", flat=True), False),
    ):
        for key in set(keys):
            yield from ((rendition_name(key, size), needed) for size in SIZES)
            yield from ((mask_name(key), False), (pyramid_name(key), False))


def strays() -> list[str]:
    # Listed before the rows are read, so that a file whose row arrives meanwhile is not among them.
    stored = {name for folder in ("originals", "renditions") for name in names_under(folder)}
    stored.difference_update(name for name, _needed in called_for())
    return sorted(stored)


def check_strays() -> Iterator[Finding]:
    barred = set(Tombstone.objects.values_list("sha256", flat=True))
    for name in strays():
        if PurePosixPath(name).name[:64] in barred:
            yield Finding(name, "it is left from an item that was taken down", partial(clear_away, name))
        elif _is_old(name):
            yield Finding(name, "no row leads to this file", partial(_clear_if_old, name))


def clear_away(name: str) -> None:
    if name.startswith("originals/"):
        keep_copy(name)
    default_storage.delete(name)


def keep_copy(name: str) -> None:
    """An original may be the only copy, so it is put aside, unless it was taken down or never written whole."""
    sha256 = PurePosixPath(name).name
    if not sha256.endswith(".partial") and not Tombstone.objects.filter(sha256=sha256).exists():
        with suppress(FileNotFoundError), default_storage.open(name) as file:
            default_storage.save(f"{LOST_AND_FOUND}/{sha256}", file)


def _clear_if_old(name: str) -> None:
    """Ingesting the same bytes again since it was found has made it young."""
    if _is_old(name):
        clear_away(name)


def _is_old(name: str) -> bool:
    try:
        return default_storage.get_modified_time(name) < timezone.now() - GRACE
    except FileNotFoundError:
        return False


def names_under(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in files)
        for inner in folders:
            yield from names_under(f"{folder}/{inner}")
