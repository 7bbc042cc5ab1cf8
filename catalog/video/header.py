"""What a video file says of itself before it is decoded."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from catalog.errors import Unreadable
from catalog.records import Record
from catalog.video.container import declares_webm, open_container, picture_track, stated_duration

# HEIC, AVIF and Canon's raw pictures share MP4's structure.
PICTURE_BRANDS = ("heic", "heix", "mif1", "msf1", "avif", "avis", "crx")
MEDIA_TYPES = {
    "mov": "video/mp4",
    "matroska": "video/matroska",
    "avi": "video/x-msvideo",
    "mpegts": "video/mp2t",
}
# FFmpeg's names for tags. Its `creation_time` is left out: that is when the file was made, not the film.
TAGS = {
    "title": "title",
    "artist": "creator",
    "date": "date",
    "comment": "description",
    "description": "description",
    "copyright": "rights",
}


@dataclass(frozen=True)
class Header:
    mime_type: str
    duration: float
    record: Record


def read_header(file: BinaryIO) -> Header:
    is_webm = declares_webm(file)
    with open_container(file) as container:
        tags = {name.lower(): _legible(text) for name, text in container.metadata.items()}
        mime_type = MEDIA_TYPES.get(container.format.name.split(",")[0], "video/mpeg")
        if is_webm or tags.get("major_brand", "").strip() == "qt":
            mime_type = "video/webm" if is_webm else "video/quicktime"
        record = Record({field: tags[tag] for tag, field in TAGS.items() if tag in tags})
        return Header(mime_type, stated_duration(container), record)


def _legible(tag: str) -> str:
    """PyAV escapes bytes that are not UTF-8. Programs that wrote such tags mostly meant Windows-1252."""
    written = tag.encode(errors="surrogateescape")
    try:
        return written.decode()
    except UnicodeDecodeError:
        return written.decode("cp1252", errors="replace")


def holds_video(path: Path) -> bool:
    try:
        with path.open("rb") as file, open_container(file) as container:
            picture_track(container)
            return container.metadata.get("major_brand", "").strip() not in PICTURE_BRANDS
    except (Unreadable, OSError):
        return False
