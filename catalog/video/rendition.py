"""Makes a copy that browsers can play, where they cannot play the original or should not be sent it."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import av
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer

from catalog.video.container import declares_webm, open_container, origin, picture_track
from catalog.video.encoding import encoded_picture, encoded_sound
from catalog.video.reel import has_exact_times, readable_packets

# What every current browser decodes, by the container that it is sent in.
PICTURE_CODECS = {"h264": "mp4", "vp8": "webm", "vp9": "webm"}
SOUND_CODECS = {"mp4": ("aac", "mp3"), "webm": ("libopus", "opus", "vorbis")}
PROGRESSIVE_OR_UNKNOWN = (0, 1)
# Browsers disagree on what a later first timestamp means: some show it, and some count from it.
LATEST_ORIGIN = 0.01


def playable_type(file: BinaryIO) -> str | None:
    """The media type under which the file can be sent to browsers as it is, if there is one."""
    is_webm = declares_webm(file)
    with open_container(file) as container:
        form, sound = _form_for(container), _sound_track(container)
        if form is None or not (is_webm if form == "webm" else container.format.name.startswith("mov")):
            return None
        if sound is not None and sound.codec_context.codec.canonical_name not in SOUND_CODECS[form]:
            return None
        if abs(origin(container)) > LATEST_ORIGIN or _may_tell_place(container):
            return None
        return f"video/{form}"


def write_rendition(reopen: Callable[[], BinaryIO], path: Path, *, damaged: bool = False) -> str:
    """Writes a playable copy with the same times and no metadata, and returns its media type.

    The picture is only repacked, at no loss, if browsers know its codec. Browsers stop at the first bad
    frame, so a damaged video is always encoded anew.
    """
    with reopen() as file, open_container(file) as container:
        form = None if damaged else _form_for(container)
    if form:
        with suppress(av.FFmpegError):  # The muxer refuses timestamps that are out of order.
            return _write(reopen, path, form, repack=True)
    return _write(reopen, path, "mp4", repack=False)


def _write(reopen: Callable[[], BinaryIO], path: Path, form: str, *, repack: bool) -> str:
    with ExitStack() as stack:
        # Picture and sound are read side by side, each through a handle of its own.
        picture_file, sound_file = stack.enter_context(reopen()), stack.enter_context(reopen())
        options = {"movflags": "+faststart"} if form == "mp4" else {}
        output = stack.enter_context(av.open(path, "w", format=form, container_options=options))
        if repack:
            tracks = [_repacked_picture(stack.enter_context(open_container(picture_file)), output)]
        else:
            tracks = [encoded_picture(picture_file, output)]
        container = stack.enter_context(open_container(sound_file))
        if (sound := _sound_track(container)) is not None:
            tracks.append(encoded_sound(container, sound, output, SOUND_CODECS[form][0]))
        for packet in heapq.merge(*tracks, key=lambda packet: (packet.dts or 0) * packet.time_base):
            output.mux(packet)
    return f"video/{form}"


def _repacked_picture(container: InputContainer, output: OutputContainer) -> Iterator[av.Packet]:
    track = picture_track(container)
    copy = output.add_stream_from_template(track, opaque=True)
    offset = round(origin(container) / (track.time_base or 1))

    def packets() -> Iterator[av.Packet]:
        for packet in readable_packets(container):
            if packet.stream is track and packet.pts is not None:
                packet.pts -= offset
                packet.dts = None if packet.dts is None else packet.dts - offset
                packet.stream = copy
                yield packet

    return packets()


def _form_for(container: InputContainer) -> str | None:
    """The container in which browsers can play this picture track."""
    decoder = picture_track(container).codec_context
    plain = decoder.pix_fmt in ("yuv420p", "yuvj420p") and decoder.field_order in PROGRESSIVE_OR_UNKNOWN
    return PICTURE_CODECS.get(decoder.codec.canonical_name) if plain and has_exact_times(container) else None


def _sound_track(container: InputContainer) -> AudioStream | None:
    return next((track for track in container.streams.audio if track.codec_context is not None), None)


def _may_tell_place(container: InputContainer) -> bool:
    """Phones note where they filmed in a tag; action cameras and drones, in a track of their own."""
    tagged = any("location" in key.lower() for key in container.metadata)
    return tagged or len(container.streams) > 1 + len(container.streams.audio)
