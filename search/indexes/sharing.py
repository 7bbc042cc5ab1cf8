"""Segments in shared storage, for machines that share no disk. Each machine maps a copy of its own.

A machine that lags still answers rightly: what its segments lack, it reads from the database.
"""

import logging
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from features.extractors import Extractor
from search.indexes import files

logger = logging.getLogger(__name__)


def fetch(extractor: Extractor) -> None:
    """Copy the published segments that this machine lacks, and drop those that they replace."""
    chain, published = files.read_chain(extractor), _published(extractor)
    for name in published - set(map(_name, chain)):
        stored_name = f"{_prefix(extractor)}/{name}"
        try:
            with files.new_folder(files.folder_of(extractor) / name.partition(".")[0]) as partial:
                _unpack(stored_name, partial)
                if not files.is_sound(partial, trusted_seconds=0):
                    raise tarfile.ReadError("it differs from its checksums")
        except FileNotFoundError:  # it was merged away a moment ago
            continue
        except tarfile.TarError as error:
            logger.warning("%s is damaged (%s). The next writer will publish it again.", stored_name, error)
            default_storage.delete(stored_name)
        else:
            for stored in chain:
                if stored.span not in map(_span, published) and files.overlap(stored.span, _span(name)):
                    shutil.rmtree(stored.folder, ignore_errors=True)
    files.keep_only(extractor, files.read_chain(extractor))


def publish(extractor: Extractor, written: set[str]) -> None:
    """Make storage hold this machine's segments and no others. `written` names the folders just made."""
    chain = {_name(stored): stored for stored in files.read_chain(extractor)}
    published = _published(extractor)
    for name, stored in chain.items():
        if name not in published or stored.folder.name in written:
            with tempfile.TemporaryFile(dir=stored.folder.parent) as file:
                with tarfile.open(fileobj=file, mode="w") as archive:
                    for path in stored.folder.iterdir():
                        archive.add(path, path.name)
                default_storage.save(f"{_prefix(extractor)}/{name}", File(file))
    for name in published - chain.keys():
        default_storage.delete(f"{_prefix(extractor)}/{name}")


def last_published(extractor: Extractor) -> int:
    """The row id of the newest feature in storage."""
    return max((_span(name)[1] for name in _published(extractor)), default=0)


def delete_older_versions(extractors: list[Extractor]) -> None:
    """Only those: another machine may have been upgraded already, or have an extra that this one lacks."""
    versions = {extractor.name: extractor.version for extractor in extractors}
    for folder in default_storage.listdir("indexes")[0]:
        name, _, version = folder.rpartition("-")
        if version.isdecimal() and int(version) < versions.get(name, 0):
            for segment in default_storage.listdir(f"indexes/{folder}")[1]:
                default_storage.delete(f"indexes/{folder}/{segment}")


def _unpack(name: str, folder: Path) -> None:
    with default_storage.open(name) as file, tarfile.open(fileobj=file, mode="r|", bufsize=2**20) as archive:
        for member in archive:
            # Flat and plain, whatever the archive says of names and kinds.
            if source := archive.extractfile(member) if member.isfile() else None:
                with (folder / member.name.rpartition("/")[2]).open("wb") as target:
                    shutil.copyfileobj(source, target)


def _prefix(extractor: Extractor) -> str:
    return f"indexes/{files.folder_of(extractor).name}"


def _published(extractor: Extractor) -> set[str]:
    return set(default_storage.listdir(_prefix(extractor))[1])


def _span(name: str) -> tuple[int, int]:
    return files.span_of(name.partition(".")[0]) or (0, 0)


def _name(stored: files.StoredSegment) -> str:
    """It changes with the segment's derived indexes too."""
    return f"{stored.folder.name}.{zlib.crc32(' '.join(sorted(stored.derived)).encode()):08x}.tar"
