"""Encodes a video's picture and sound anew. Each function adds its track at once, and yields packets later."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby
from typing import BinaryIO, cast

import av
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.filter import Graph
from av.video.frame import PictureType, VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from catalog.video.container import open_container, picture_track
from catalog.video.display import Display
from catalog.video.reel import USUAL_RATE, Clock, Reel, readable_packets

LONGEST_SIDE = 1920
H264_OPTIONS = {"preset": "veryfast", "crf": "23", "threads": "1"}
TICKS = 90_000
BT709_MATRIX = 1
SAMPLE_RATE = 48_000
# Sound is laid end to end, unless its timestamps leave a gap of this many seconds.
SOUND_GAP = 0.1


def encoded_picture(file: BinaryIO, output: OutputContainer) -> Iterator[av.Packet]:
    """H.264 with square pixels. The player turns it upright, by the same tag as the original has."""
    display = Display.of(file)
    with open_container(file) as container:
        rate = picture_track(container).guessed_rate or USUAL_RATE
    track = output.add_stream("libx264", rate, H264_OPTIONS, time_base=Fraction(1, TICKS))
    codec = track.codec_context
    codec.width, codec.height = (side + side % 2 for side in display.size_within(LONGEST_SIDE))
    codec.colorspace, codec.color_range = BT709_MATRIX, ColorRange.MPEG
    codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    track.set_display_matrix(display.matrix)

    def packets() -> Iterator[av.Packet]:
        for frame in _deinterlaced(_timed_frames(file)):
            converted = display.convert(frame, (codec.width, codec.height), "yuv420p")
            converted.pict_type = PictureType.NONE
            yield from track.encode(converted)
        yield from track.encode()

    return packets()


def _timed_frames(file: BinaryIO) -> Iterator[VideoFrame]:
    last = -1
    for frame in Reel(file).frames():
        last = 0 if last < 0 else max(round(frame.time * TICKS), last + 1)  # The first frame shows from 0:00.
        frame.decoded.pts, frame.decoded.duration = last, round(frame.duration * TICKS)
        frame.decoded.time_base = Fraction(1, TICKS)
        yield frame.decoded


def _deinterlaced(frames: Iterator[VideoFrame]) -> Iterator[VideoFrame]:
    runs = groupby(
        frames, lambda frame: (frame.interlaced_frame, frame.width, frame.height, frame.format.name)
    )
    for (interlaced, width, height, layout), run in runs:
        if not interlaced:
            yield from run
            continue
        graph = Graph()
        graph.threads = 1
        source = graph.add_buffer(width=width, height=height, format=layout, time_base=Fraction(1, TICKS))
        graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
        for frame in chain(run, [None]):
            graph.vpush(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield graph.vpull()


def encoded_sound(
    container: InputContainer, source: AudioStream, output: OutputContainer, codec: str
) -> Iterator[av.Packet]:
    """The track in stereo."""
    track = cast(AudioStream, output.add_stream(codec, SAMPLE_RATE, layout="stereo"))

    def packets() -> Iterator[av.Packet]:
        clock, position = Clock(container), 0
        runs = groupby(
            _sound_frames(container, source), lambda frame: (frame.format.name, frame.layout.name, frame.rate)
        )
        for _, run in runs:  # A broadcast may change from stereo to surround at any point.
            resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
            for frame in run:
                due = round(clock.time(frame.time, frame.samples / frame.rate) * SAMPLE_RATE)
                if due > position + (SOUND_GAP * SAMPLE_RATE if position else 0):
                    position = due
                for stereo in resampler.resample(frame):
                    stereo.pts, stereo.time_base = position, Fraction(1, SAMPLE_RATE)
                    position += stereo.samples
                    yield from track.encode(stereo)
        yield from track.encode()

    return packets()


def _sound_frames(container: InputContainer, source: AudioStream) -> Iterator[AudioFrame]:
    for packet in readable_packets(container):
        if packet.stream is source:
            with suppress(av.FFmpegError):
                yield from source.decode(packet)
