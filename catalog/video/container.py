"""Opens a video file so that nothing but that file is read, and says what it holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from catalog.errors import Unreadable

VIDEO_ENDINGS = frozenset(
    {".avi", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".vob", ".webm"}
)
SOUND_ENDINGS = frozenset({".aac", ".flac", ".m4a", ".mka", ".mp3", ".wav", ".weba"})
# Playlist formats (HLS, DASH, concat) name other files and URLs, so FFmpeg may use none but these. Sound
# formats are let in only so that a sound file can be refused as what it is.
DEMUXERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,mp3,wav,flac,aac"
MAX_PIXELS = 8192 * 8192
DECODER_LIMITS = {"max_pixels": str(MAX_PIXELS)}


@contextmanager
def open_container(file: BinaryIO) -> Iterator[InputContainer]:
    """FFmpeg reads `file` through Python, and is allowed no protocol with which to open anything else."""
    file.seek(0)
    try:
        container = av.open(
            file,
            "r",
            options=DECODER_LIMITS,
            container_options={"format_whitelist": DEMUXERS, "protocol_whitelist": "none"},
        )
    except (av.FFmpegError, OSError) as error:
        file.seek(4)
        if file.read(4) == b"ftyp":  # Most MP4 and MOV files end with their index.
            raise Unreadable("it is cut short or damaged, and its index is missing") from error
        raise Unreadable("it is not an MP4, MOV, WebM, MKV, AVI or MPEG video") from error
    with container:
        yield container


def picture_track(container: InputContainer) -> VideoStream:
    """The largest moving picture in the file. A sound recording's cover art is none."""
    covers = Disposition.attached_pic | Disposition.timed_thumbnails
    tracks = [track for track in container.streams.video if not track.disposition & covers]
    if not tracks:
        held = "sound but no picture" if container.streams.audio else "no picture"
        raise Unreadable(f"it holds {held}")
    tracks = [track for track in tracks if track.codec_context is not None]
    if not tracks:
        raise Unreadable("its picture is in a codec that FFmpeg cannot decode")
    track = max(tracks, key=lambda track: track.codec_context.width * track.codec_context.height)
    width, height = track.codec_context.width, track.codec_context.height
    if width * height > MAX_PIXELS:
        raise Unreadable(
            f"it is too large: its frames have {width} × {height} pixels, and the limit is {MAX_PIXELS:,}"
        )
    return track


def declares_webm(file: BinaryIO) -> bool:
    """FFmpeg does not tell WebM from the Matroska that it is a subset of. The first element does."""
    file.seek(0)
    return b"\x42\x82\x84webm" in file.read(64)


def stated_duration(container: InputContainer) -> float:
    """In seconds, or 0 if the header does not say. Only decoding tells the true duration."""
    return max(container.duration or 0, 0) / av.time_base


def origin(container: InputContainer) -> float:
    """The timestamp, in seconds, that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base
