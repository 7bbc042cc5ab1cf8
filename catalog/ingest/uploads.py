"""Files that come in a request."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from django.core.files.uploadedfile import UploadedFile


@contextmanager
def on_disk(file: UploadedFile) -> Iterator[Path]:
    """A passing copy for the door to read. Of the sender's name, it keeps only a plain ending."""
    ending = PurePath(str(file.name)).suffix
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + (ending if ending[1:].isalnum() and len(ending) < 9 else ""))
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        yield path
