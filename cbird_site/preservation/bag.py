"""A backup's folder is a BagIt bag (RFC 8493), so any archive's tools can check it."""

import hashlib
import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from catalog.errors import Refusal

DECLARATION, INFO, MANIFEST, PAYLOAD = "bagit.txt", "bag-info.txt", "manifest-sha256.txt", "data"
AGENT = "Bag-Software-Agent: cbird"


class Bag:
    """`checksums` maps the names of files in its payload to their SHA-256."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.payload = folder, folder / PAYLOAD
        self.checksums: dict[str, str] = {}

    @classmethod
    def open(cls, folder: Path) -> "Bag":
        bag = cls(folder)
        if not all((folder / name).is_file() for name in (DECLARATION, MANIFEST)):
            raise Refusal(f"{folder} holds no finished backup.")
        for line in (folder / MANIFEST).read_text("utf-8-sig", errors="replace").splitlines():
            found = re.fullmatch(rf"([0-9a-f]{{64}})\s+{PAYLOAD}/([^\\]+)", line)
            if not found or not {"", ".."}.isdisjoint(found[2].split("/")):
                raise Refusal(f"The backup's manifest has a bad line: {line[:200]!r}.")
            bag.checksums[found[2]] = found[1]
        return bag

    def add(self, name: str, source: IO[bytes]) -> str:
        path, digest = self.payload / name, hashlib.sha256()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as target:
            while block := source.read(2**20):
                digest.update(block)
                target.write(block)
        self.checksums[name] = digest.hexdigest()
        return self.checksums[name]

    def remove(self, name: str) -> None:
        (self.payload / name).unlink()
        del self.checksums[name]

    def checksum_of(self, name: str) -> str | None:
        try:
            with (self.payload / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None

    def finish(self) -> int:
        """Declare it whole, once all else is on the disk. Gives its size in bytes."""
        size = sum((self.payload / name).stat().st_size for name in self.checksums)
        with (self.folder / MANIFEST).open("w", encoding="utf-8") as manifest:
            manifest.writelines(
                f"{self.checksums[name]}  {PAYLOAD}/{name}\n" for name in sorted(self.checksums)
            )
        (self.folder / INFO).write_text(
            f"{AGENT}\nBagging-Date: {datetime.now(UTC):%Y-%m-%d}\nPayload-Oxum: {size}.{len(self.checksums)}\n"
        )
        os.sync()
        (self.folder / DECLARATION).write_text("BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
        return size
