"""Whether each original still has the bytes that it came with."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, cast

from django.core.files import File
from django.core.files.storage import default_storage

from catalog.errors import Unreadable
from catalog.models import Original
from catalog.processes import run_apart
from cbird_site.preservation.findings import Finding, item_label
from cbird_site.preservation.rows import in_batches
from cbird_site.work import Progress

HASHING_SECONDS = 6 * 3600


def sha256_of(file: IO[bytes]) -> str:
    return hashlib.file_digest(cast("hashlib._FileDigestFileObj", file), "sha256").hexdigest()


def check_originals(workers: int, progress: Progress) -> Iterator[Finding]:
    total = Original.objects.count()
    checked = run_apart(check_original, in_batches(Original.objects.all()), workers, HASHING_SECONDS)
    for done, (original, fault) in enumerate(checked, start=1):
        progress("Originals", done, total)
        # An item that was deleted meanwhile has rightly lost its file.
        if fault and (item := original.items.first()):
            problem = f"its original, {original.file}, cannot be trusted: {fault}"
            yield Finding(item_label(item), problem, partial(_recover, original))


def check_original(original: Original) -> None:
    """Raises Unreadable unless the stored bytes are the recorded ones."""
    try:
        with default_storage.open(str(original.file)) as file:
            if file.size != original.size:
                raise Unreadable(f"it has {file.size:,} bytes, and had {original.size:,}")
            if sha256_of(file) != original.sha256:
                raise Unreadable("its checksum has changed")
    except FileNotFoundError:
        raise Unreadable("it is missing") from None
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from error


def _recover(original: Original) -> None:
    """Copy it again from where it was ingested, if the very same bytes still lie there."""
    for path in map(Path, original.sources.values_list("location", flat=True)):
        try:
            if path.is_absolute() and path.is_file() and path.stat().st_size == original.size:
                with path.open("rb") as file:
                    if sha256_of(file) == original.sha256:
                        default_storage.save(str(original.file), File(file))
                        return
        except OSError:
            continue
    raise Unreadable("copy that file back from a backup")
