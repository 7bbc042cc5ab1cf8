"""A video's frames in order, each with the time that a player shows for it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from more_itertools import peekable

from catalog.errors import Unreadable
from catalog.video.container import DECODER_LIMITS, open_container, origin, picture_track, stated_duration

# MPEG streams may restart their clock at any point, as where two recordings are joined. A longer step
# than this, in seconds, is such a restart and no pause.
LONGEST_MPEG_STEP = 10.0
# A file may end this many seconds before its header says and still be whole.
END_SLACK = 0.5
USUAL_RATE = 25
# Times closer than this are the same: some formats round them to milliseconds.
INSTANT = 0.002


@dataclass(frozen=True, slots=True)
class Frame:
    time: float
    duration: float
    decoded: VideoFrame


@dataclass(frozen=True)
class Span:
    """A stretch of a video in seconds, up to but not including `end`."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Clock:
    """Turns one track's timestamps, which may be missing or start again, into times that only rise."""

    def __init__(self, container: InputContainer) -> None:
        self.may_restart = bool(av.format.Flags(container.format.flags) & av.format.Flags.ts_discont)
        self._offset = -origin(container)
        # An AVI only numbers its frames in the order of decoding, and the numbers come out with a delay.
        self.counts_frames = container.format.name == "avi"
        self._last = -math.inf
        self.end = 0.0

    def time(self, stamp: float | None, duration: float) -> float:
        time = self.end if stamp is None else stamp + self._offset
        first = self._last == -math.inf
        jumped = not -END_SLACK < time - self.end < LONGEST_MPEG_STEP
        if self.counts_frames if first else self.may_restart and jumped:
            self._offset += self.end - time
            time = self.end
        elif time <= self._last:
            time = self.end
        self._last, self.end = time, time + duration
        return time


class Reel:
    """Reads a video one frame at a time, and carries on past damage.

    After `frames` has run to its end, `duration` is where the last frame ended and `damage` says what was
    lost, if anything was.
    """

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.duration = 0.0
        self.damage = ""

    def frames(self, start: float = 0.0, *, draft: bool = False) -> Iterator[Frame]:
        """The frames from `start` on, perhaps with some earlier ones. A draft is not deblocked."""
        with open_container(self.file) as container:
            track = picture_track(container)
            track.codec_context.thread_count = 1
            shortcuts = {"skip_loop_filter": "all"} if draft else {}
            track.codec_context.options = {**DECODER_LIMITS, **shortcuts}
            if start > 0 and has_exact_times(container):
                with suppress(av.FFmpegError):  # Without an index, read from the beginning.
                    container.seek(int((start + INSTANT + origin(container)) * av.time_base))
            yield from self._read(container, track)

    def frames_at(self, times: Sequence[float]) -> Iterator[Frame]:
        """The frame that a player shows at each of these rising times."""
        if not times:
            return
        frames = peekable(self.frames(times[0]))
        shown = next(frames)
        for time in times:
            while frames and frames.peek().time <= time + INSTANT:
                shown = next(frames)
            yield shown

    def frame_at(self, time: float) -> Frame:
        return next(self.frames_at([time]))

    def frames_in(self, span: Span) -> Iterator[Frame]:
        for frame in self.frames(span.start):
            if frame.time >= span.end - INSTANT:
                return
            if frame.time >= span.start - INSTANT:
                yield frame

    def _read(self, container: InputContainer, track: VideoStream) -> Iterator[Frame]:
        clock = Clock(container)
        tick = float(track.time_base or 0)
        usual_duration = 1 / float(track.guessed_rate or USUAL_RATE)
        last_stamps: dict[int, int] = {}
        faults = 0
        for packet in readable_packets(container):
            if packet.pts is not None:
                last_stamps[packet.stream_index] = packet.pts + (packet.duration or 0)
            if packet.stream is not track:
                continue
            try:
                frames = track.decode(packet)
            except av.FFmpegError:
                faults += 1
                continue
            for frame in frames:
                faults += frame.is_corrupt
                stamp = frame.dts if clock.counts_frames else frame.best_effort_timestamp
                duration = frame.duration * tick if frame.duration > 0 else usual_duration
                yield Frame(clock.time(None if stamp is None else stamp * tick, duration), duration, frame)
        if not clock.end:
            raise Unreadable("none of its frames can be decoded")
        self.duration = clock.end
        self.damage = _damage(container, track, last_stamps, clock, faults)


def readable_packets(container: InputContainer) -> Iterator[av.Packet]:
    """Every packet up to where the file stops making sense, then the empty ones that drain the decoders."""
    try:
        yield from container.demux()
    except (av.FFmpegError, OSError):
        for track in container.streams:
            drain: av.Packet = av.Packet()
            drain.stream = track
            yield drain


def has_exact_times(container: InputContainer) -> bool:
    """Whether the format stamps and indexes every frame, as AVI and MPEG do not."""
    return container.format.name.startswith(("mov", "matroska"))


def _damage(
    container: InputContainer, track: VideoStream, last_stamps: dict[int, int], clock: Clock, faults: int
) -> str:
    # The sound may outlast the picture, so the file is short only if all its tracks are.
    ends = [stamp * float(container.streams[index].time_base or 0) for index, stamp in last_stamps.items()]
    reached = max([clock.end + origin(container), *ends])
    promised = stated_duration(container)
    if clock.counts_frames:  # FFmpeg scales an AVI's duration to what is left of the file.
        promised = track.frames * float(track.time_base or 0)
    if not clock.may_restart and reached < promised - END_SLACK:
        return f"it is cut short: {clock.end:.1f} s of its {promised:.1f} s could be read"
    if faults:
        return f"it is damaged: {faults} of its frames could not be decoded in full"
    return ""
