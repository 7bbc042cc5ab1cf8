"""Finding the pictures and videos in folders."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from catalog.ingest.content import looks_like_media
from catalog.models import Item, Source
from catalog.records import clean_text

# Where archivers and file servers keep their own copies and thumbnails. Hidden folders are passed over too.
LITTER_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


@dataclass(frozen=True)
class Found:
    path: Path
    stamp: str

    @property
    def name(self) -> str:
        return printable(self.path.name)

    @property
    def location(self) -> str:
        return printable(self.path)


@dataclass
class Survey:
    """`known` pairs each file that is unchanged since it was last read with its original's id."""

    new: list[Found] = field(default_factory=list)
    known: list[tuple[Found, int]] = field(default_factory=list)
    unreachable: list[tuple[str, str]] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)
    """The unreachable paths that were named outright, and are not there."""
    litter: Counter[str] = field(default_factory=Counter)
    """By ending. Hidden files count under none."""


def printable(path: str | Path) -> str:
    """A path as text. Bytes that are not UTF-8 are escaped, so that different names stay different."""
    return clean_text(os.fsencode(path).decode("utf-8", "backslashreplace"))


def survey(paths: Iterable[Path]) -> Survey:
    """Sort the files at and below these paths. A file that is named outright is never litter."""
    result = Survey()
    seen: set[Path] = set()

    def unreachable(error: OSError) -> None:
        result.unreachable.append((printable(error.filename), f"it cannot be opened ({error.strerror})"))

    def files(path: Path) -> Iterator[Path]:
        if not path.is_dir():
            if not os.path.lexists(path):
                result.missing.add(printable(path))
            yield path
            return
        for folder, folders, names in os.walk(path, onerror=unreachable, followlinks=True):
            real = Path(folder).resolve()
            if real in seen or real == settings.CBIRD_HOME:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(
                name for name in folders if not name.startswith(".") and name not in LITTER_FOLDERS
            )
            for file in (Path(folder, name) for name in sorted(names)):
                is_special = file.exists() and not file.is_file()
                if file.name.startswith(".") or is_special or not looks_like_media(file):
                    result.litter["" if file.name.startswith(".") else printable(file.suffix.lower())] += 1
                else:
                    yield file

    for path in paths:
        for file in files(Path(os.path.abspath(path))):  # noqa: PTH100  (a link keeps its own name)
            try:
                status = file.stat()
            except OSError as error:
                unreachable(error)
                continue
            found = Found(file, f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}")
            sources = Source.objects.filter(location=found.location, stamp=found.stamp)
            original = (
                Item.objects.filter(original__sources__in=sources).values_list("original", flat=True).first()
            )
            if original:
                result.known.append((found, original))
            else:
                result.new.append(found)
    return result
