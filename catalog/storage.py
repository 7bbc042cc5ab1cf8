"""Where files are kept."""

import os
import shutil
import uuid
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class AtomicFileStorage(FileSystemStorage):
    """Local files that appear whole or not at all, and are on the disk before a row can lead to them.

    Names come from content hashes, so a second save under a name replaces the file with its equal.
    """

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        # Renditions are most of the files, and `verify` makes again any that a power cut takes.
        settle = (lambda path: None) if name.startswith("renditions/") else make_durable
        new_folders = [folder for folder in path.parents if not folder.exists()]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("wb") as target:
                content.seek(0)
                shutil.copyfileobj(content, target, 2**20)
            settle(partial)
            partial.replace(path)
            for entry in (path, *new_folders):
                settle(entry.parent)
        finally:
            partial.unlink(missing_ok=True)
        return name


def make_durable(path: Path) -> None:
    """Return once a file's bytes, or a folder's names, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def hashed_name(folder: str, key: str, ending: str = "") -> str:
    """A name in storage for a key that starts with a hash, spread so that no folder grows huge."""
    return f"{folder}/{key[:2]}/{key}{ending}"
