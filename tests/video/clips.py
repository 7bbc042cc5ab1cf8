"""Makes the clips that the video tests read."""

from fractions import Fraction
from functools import cache
from io import BytesIO

import av
import cv2
import numpy as np
from skimage import data

WIDTH, HEIGHT, RATE = 160, 120, 25
SCENES = ("astronaut", "coffee", "chelsea", "rocket")


@cache
def photograph(name):
    return cv2.resize(getattr(data, name)(), (2 * WIDTH, 2 * HEIGHT), interpolation=cv2.INTER_AREA)


def shot(name, count=25, speed=0.5, start=0):
    """A camera that swings over a photograph, by up to `speed` pixels a frame."""
    phases = (start + np.arange(count)) * speed / (WIDTH / 2)
    moves = [np.array([[1, 0, -WIDTH / 2 * (1 + np.sin(phase))], [0, 1, -HEIGHT / 3]]) for phase in phases]
    return [cv2.warpAffine(photograph(name), move, (WIDTH, HEIGHT)) for move in moves]


def three_shots():
    """Three seconds, with cuts at one and at two."""
    return shot("astronaut") + shot("coffee") + shot("chelsea")


def lit(frames, gain, lift=0):
    return [np.clip(frame * np.array(gain) + lift, 0, 255).astype(np.uint8) for frame in frames]


def mixed(old, new):
    shares = np.linspace(0, 1, len(old) + 2)[1:-1]
    return [cv2.addWeighted(a, 1 - share, b, share, 0) for a, b, share in zip(old, new, shares, strict=True)]


def encode(
    frames, form="mp4", codec="libx264", *, times=None, sound=None, prepare=None, tags=None, **options
):
    """A file's bytes. `times` are in seconds, `sound` is a codec, and `prepare` may set up the track."""
    file = BytesIO()
    with av.open(file, "w", format=form, container_options=options) as output:
        output.metadata.update(tags or {})
        tick = Fraction(1, 1000 if times else RATE)
        times = times or [index / RATE for index in range(len(frames))]
        if frames:
            speed = {"libx264": {"preset": "veryfast"}, "libvpx": {"deadline": "realtime"}}.get(codec, {})
            track = output.add_stream(codec, RATE, speed, time_base=tick, bit_rate=400_000)
            track.codec_context.height, track.codec_context.width = frames[0].shape[:2]
            track.codec_context.thread_count = 1
            if prepare:
                prepare(track)
        if sound:
            _add_tone(output, sound, times[0] if frames else 0, len(frames) / RATE or 1)
        for time, rgb in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb))
            frame.pts, frame.time_base = round(time / tick), tick
            output.mux(track.encode(frame))
        if frames:
            output.mux(track.encode())
    return file.getvalue()


def _add_tone(output, codec, start, seconds):
    track = output.add_stream(codec, 48_000, layout="mono")
    wave = np.sin(np.arange(int(seconds * 48_000)) / 20).astype(np.float32) / 4
    frame = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
    frame.rate, frame.pts, frame.time_base = 48_000, round(start * 48_000), Fraction(1, 48_000)
    output.mux(track.encode(frame) + track.encode())
