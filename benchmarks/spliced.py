"""Splices harder films from easy clips, so that the true boundaries are known exactly."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from catalog.video.reel import Reel

WIDTH, HEIGHT, RATE = 384, 216, 25
# A jump cut in a scene where nothing moves cannot be seen. One counts if it changes the picture by this
# many levels of 255 on average.
VISIBLE_JUMP = 8

Take = np.ndarray  # (frames, height, width, 3) uint8: one unbroken run of a camera
Span = tuple[float, float]  # A boundary is right anywhere from the first time to the second.


@dataclass(frozen=True)
class Piece:
    """Frames to append to a film. The first `transition` of them lead over from the piece before."""

    frames: Take
    transition: int = 0


def load_takes(clips: dict[Path, list[float]]) -> list[Take]:
    """The shots of clips whose cuts are known, without blank frames."""
    takes = []
    for path, cuts in clips.items():
        with path.open("rb") as file:
            frames = [
                (frame.time, frame.decoded.to_ndarray(width=WIDTH, height=HEIGHT, format="rgb24"))
                for frame in Reel(file).frames()
            ]
        for start, end in pairwise([0, *cuts, np.inf]):
            take = [rgb for time, rgb in frames if start <= time + 0.01 < end and rgb[::8, ::8].std() > 10]
            if len(take) >= RATE:
                takes.append(np.stack(take))
    return takes


class Splicer:
    """Each public method makes the pieces of one kind of film."""

    def __init__(self, takes: list[Take], seed: int, shots: int) -> None:
        self.takes, self.shots = takes, shots
        self.random = np.random.default_rng(seed)

    def _excerpts(self, shortest: int = 18, longest: int = 36) -> Iterator[Take]:
        choice = 0
        for _ in range(self.shots):
            choice = (choice + int(self.random.integers(1, len(self.takes)))) % len(self.takes)
            take = self.takes[choice]
            length = min(int(self.random.integers(shortest, longest + 1)), len(take))
            start = self.random.integers(len(take) - length + 1)
            yield take[start : start + length].copy()

    def jump_cuts(self) -> Iterator[Piece]:
        """From 0.6 to 2 seconds are taken out of a scene, while the camera stays where it is."""
        made, choice = 0, 0
        for _ in range(100 * self.shots):
            other = int(self.random.integers(len(self.takes)))
            take, (before, after) = self.takes[other], self.random.integers(16, 26, 2)
            gap = int(self.random.integers(15, 51))
            if other == choice or len(take) < before + gap + after:
                continue
            end = self.random.integers(before, len(take) - gap - after + 1)
            if cv2.absdiff(take[end - 1], take[end + gap]).mean() >= VISIBLE_JUMP:
                yield Piece(take[end - before : end])
                yield Piece(take[end + gap : end + gap + after])
                made, choice = made + 2, other
            if made >= self.shots:
                return

    def darkened(self) -> Iterator[Piece]:
        """An eighth to a quarter of the brightness, with sensor noise."""
        for frames in self._excerpts():
            noise = 2 * self.random.standard_normal((*frames.shape[:3], 1), np.float32)
            yield Piece(_bytes(frames * np.float32(self.random.uniform(0.125, 0.25)) + noise))

    def graded_alike(self) -> Iterator[Piece]:
        """Every shot has the same histogram, in sepia."""
        tint = _bytes(np.arange(256)[:, None] * np.array([0.9, 0.7, 0.5]))
        for frames in self._excerpts():
            grey = cv2.equalizeHist(cv2.cvtColor(frames.reshape(-1, WIDTH, 3), cv2.COLOR_RGB2GRAY))
            yield Piece(tint[np.asarray(grey, np.uint8)].reshape(frames.shape))

    def very_short(self) -> Iterator[Piece]:
        """Shots of 0.2 to 0.5 seconds."""
        return map(Piece, self._excerpts(5, 12))

    def fast_pans(self) -> Iterator[Piece]:
        """The camera swings across half of the scene, by up to a fifth of the view in a frame."""
        for frames in self._excerpts():
            phases = self.random.uniform(0, 7) + np.arange(len(frames)) * self.random.uniform(0.15, 0.4)
            for frame, phase in zip(frames, phases, strict=True):
                x, y = WIDTH * (1 + np.sin(phase)) / 2, HEIGHT * (1 + np.cos(phase / 3)) / 2
                view = cv2.warpAffine(frame, np.array([[2, 0, -x], [0, 2, -y]]), (WIDTH, HEIGHT))
                frame[:] = view
            yield Piece(frames)

    def flashes(self) -> Iterator[Piece]:
        """One to three frames of each shot are overexposed, some almost to white."""
        for frames in self._excerpts():
            start = self.random.integers(4, len(frames) - 6)
            lit = slice(start, start + self.random.integers(1, 4))
            frames[lit] = _bytes(frames[lit] * self.random.uniform(1.3, 3) + self.random.uniform(20, 160))
            yield Piece(frames)

    def light_changes(self) -> Iterator[Piece]:
        """In each shot, a colored lamp to one side is switched on or off."""
        for frames in self._excerpts():
            falloff = np.linspace(self.random.uniform(0.5, 1), self.random.uniform(0.5, 1), WIDTH)[:, None]
            light = (self.random.uniform(0.25, 1, 3) * falloff).astype(np.float32)
            switch = self.random.integers(6, len(frames) - 6)
            dim = slice(switch) if self.random.random() < 0.5 else slice(switch, None)
            frames[dim] = _bytes(frames[dim] * light)
            yield Piece(frames)

    def repeated_frames(self) -> Iterator[Piece]:
        """Each picture is held for two or three frames, as in a cartoon or a converted film."""
        for frames in self._excerpts():
            hold = self.random.integers(2, 4)
            yield Piece(frames[np.arange(len(frames)) // hold * hold])

    def subtitles(self) -> Iterator[Piece]:
        """Two lines of text, which change in the middle of each shot, between black bars."""
        letters = list("etaoinshrdlu   ")
        for frames in self._excerpts():
            frames[:, :24] = frames[:, -24:] = 0
            for part in np.array_split(frames, 2):
                for y in (HEIGHT - 48, HEIGHT - 30):
                    line = "".join(self.random.choice(letters, self.random.integers(15, 36)))
                    for frame in part:
                        cv2.putText(frame, line, (40, y), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 2)
            yield Piece(frames)

    def passers_by(self) -> Iterator[Piece]:
        """In each shot, a dark figure crosses close to the lens in about half a second."""
        for frames in self._excerpts(30, 45):
            radius, color = int(self.random.uniform(0.15, 0.4) * WIDTH), self.random.uniform(10, 90, 3)
            places = np.linspace(-radius, WIDTH + radius, self.random.integers(8, 16))
            for frame, x in zip(frames[5:], places, strict=False):
                figure = np.zeros((HEIGHT, WIDTH), np.float32)
                cv2.ellipse(figure, (int(x), HEIGHT * 2 // 3), (radius, HEIGHT), 0, 0, 360, (1,), cv2.FILLED)
                cover = cv2.blur(figure, (25, 5))[..., None]
                frame[:] = _bytes(frame * (1 - cover) + color * cover)
            yield Piece(frames)

    def fades(self) -> Iterator[Piece]:
        """Through black, or now and then white."""

        def fade(old: Take, new: Take) -> Take:
            ground = np.full_like(old, 255 if self.random.random() < 0.25 else 0)
            return np.concatenate([_mix(old, ground), _mix(ground, new)])

        return self._transitions(fade, 14)

    def dissolves(self) -> Iterator[Piece]:
        """From a quarter of a second to more than one."""
        return self._transitions(_mix, 30)

    def _transitions(self, join: Callable[[Take, Take], Take], longest: int) -> Iterator[Piece]:
        tail = None
        for frames in self._excerpts(80, 90):
            if len(frames) < 40:
                continue
            length = 0 if tail is None else min(len(tail), len(frames) // 3)
            lead = frames[:0] if tail is None else join(tail[:length], frames[:length])
            kept = len(frames) - min(int(self.random.integers(6, longest + 1)), len(frames) // 3)
            yield Piece(np.concatenate([lead, frames[length:kept]]), len(lead))
            tail = frames[kept:]


def write_film(path: Path, pieces: Iterable[Piece]) -> list[Span]:
    """Encodes the pieces as H.264 at an everyday quality, and returns the true boundaries."""
    spans, count = [], 0
    with av.open(path, "w") as film:
        track = film.add_stream("libx264", RATE, {"crf": "25", "preset": "veryfast", "threads": "1"})
        track.codec_context.width, track.codec_context.height = WIDTH, HEIGHT
        for piece in pieces:
            if count:
                spans.append((count / RATE, (count + piece.transition) / RATE))
            count += len(piece.frames)
            for rgb in piece.frames:
                film.mux(track.encode(av.VideoFrame.from_ndarray(rgb)))
        film.mux(track.encode())
    return spans


def _mix(old: Take, new: Take) -> Take:
    shares = np.linspace(0, 1, len(old) + 2)[1:-1]
    return np.stack([cv2.addWeighted(a, 1 - s, b, s, 0) for a, b, s in zip(old, new, shares, strict=True)])


def _bytes(levels: np.ndarray) -> np.ndarray:
    return levels.clip(0, 255).round().astype(np.uint8)
