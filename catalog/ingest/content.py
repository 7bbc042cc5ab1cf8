"""Reading what a new file holds."""

from dataclasses import dataclass
from pathlib import Path

from catalog.errors import Unreadable
from catalog.images.decoding import decode, open_image
from catalog.images.metadata import embedded_record
from catalog.images.renditions import store_renditions
from catalog.models import Media
from catalog.records import Record
from catalog.video.container import SOUND_ENDINGS, VIDEO_ENDINGS
from catalog.video.display import Display
from catalog.video.header import holds_video, read_header
from catalog.video.stills import store_stand_in

PICTURE_ENDINGS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".gif", ".webp", ".tif", ".tiff", ".bmp"),
    *(".jp2", ".j2k", ".jpf", ".jpx", ".avif", ".heic", ".heif", ".hif"),
}
MEDIA_ENDINGS = PICTURE_ENDINGS | VIDEO_ENDINGS
MAX_PICTURE_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Content:
    """What the door needs to make an item. The renditions named by `still_key` are stored already."""

    media: str
    mime_type: str
    width: int
    height: int
    record: Record
    still_key: str
    still_time: float | None = None
    duration: float | None = None


def looks_like_media(path: Path) -> bool:
    """Whether a file found in a folder is meant for the library, by its name or else by its first bytes."""
    return path.suffix.lower() in MEDIA_ENDINGS or _is_picture(path) or holds_video(path)


def check_size(path: Path) -> None:
    """Refuse an outsize picture by its header alone. A video may be of any size."""
    if path.stat().st_size > MAX_PICTURE_BYTES and _is_picture(path):
        raise Unreadable(f"it is too large: the limit for a picture is {MAX_PICTURE_BYTES // 2**30} GB")


def _is_picture(path: Path) -> bool:
    try:
        open_image(path).close()
    except Unreadable:
        return False
    return True


def read_content(path: Path, sha256: str) -> Content:
    """Decode a file and store its renditions, or raise Unreadable."""
    try:
        image = open_image(path)
    except Unreadable:
        if path.suffix.lower() in VIDEO_ENDINGS | SOUND_ENDINGS or holds_video(path):
            return _read_video(path, sha256)
        raise
    with image:
        pixels = decode(image)
        record, mime_type = embedded_record(image), image.get_format_mimetype() or ""
    store_renditions(sha256, pixels)
    return Content(Media.IMAGE, mime_type, pixels.width, pixels.height, record, sha256)


def _read_video(path: Path, sha256: str) -> Content:
    """The whole video enters as one shot, shown by its first frame, and is cut later."""
    with path.open("rb") as file:
        header, (width, height) = read_header(file), Display.of(file).size
        still = store_stand_in(file, sha256, 0.0)
    return Content(
        Media.VIDEO, header.mime_type, width, height, header.record, still.key, still.time, header.duration
    )
