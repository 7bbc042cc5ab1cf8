"""Cut detection beside PySceneDetect's adaptive detector, at its defaults: errors, CPU time and memory.

A boundary is right if it lies within 0.1 s of a true cut, or inside a true fade or dissolve. The harder films
are spliced from the sample clips with a fixed seed, about forty boundaries of each kind, and encoded as H.264;
the detector was developed on films of these kinds. CPU time includes decoding, and is each clip's median of
five rounds in which the detectors take turns. Memory is the peak of a fresh process that cuts a looped film.
"""

import json
import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import av
from scenedetect import AdaptiveDetector, detect

from benchmarks.harness import Options, Row, main, side_by_side
from benchmarks.spliced import Span, Splicer, Take, load_takes, write_film
from catalog.video.reel import Reel
from features.video.cutting import find_shots

TOLERANCE = 0.1
SEED, SHOTS = 2027, 41
HARDER = ("jump_cuts", "darkened", "graded_alike", "very_short", "fast_pans", "flashes")
FURTHER = ("light_changes", "repeated_frames", "subtitles", "fades", "dissolves", "passers_by")
ROUNDS = 5


@dataclass(frozen=True)
class Score:
    found: int = 0
    missed: int = 0
    invented: int = 0

    @classmethod
    def of(cls, times: list[float], truth: list[Span]) -> "Score":
        left = list(times)
        for first, last in truth:
            if near := [time for time in left if first - TOLERANCE <= time <= last + TOLERANCE]:
                left.remove(near[0])
        found = len(times) - len(left)
        return cls(found, len(truth) - found, len(left))

    def __add__(self, other: "Score") -> "Score":
        return Score(self.found + other.found, self.missed + other.missed, self.invented + other.invented)

    @property
    def errors(self) -> int:
        return self.missed + self.invented

    @property
    def f1(self) -> float:
        return 2 * self.found / (2 * self.found + self.errors)

    def __str__(self) -> str:
        return f"{self.found} of {self.found + self.missed}, {self.invented} invented"


def our_cuts(path: Path) -> list[float]:
    with path.open("rb") as file:
        return [shot.start for shot in find_shots(file).shots[1:]]


def peer_cuts(path: Path) -> list[float]:
    return [start.seconds for start, _ in detect(str(path), AdaptiveDetector())[1:]]


def known_cuts(options: Options) -> dict[Path, list[float]]:
    folder = options.data / "videos"
    return {
        folder / name: clip["cuts"] for name, clip in json.loads((folder / "truth.json").read_text()).items()
    }


def scores(films: dict[Path, list[Span]]) -> tuple[Score, Score]:
    """The peer's and ours."""
    peer, ours = (
        sum((Score.of(cuts(path), truth) for path, truth in films.items()), Score())
        for cuts in (peer_cuts, our_cuts)
    )
    return peer, ours


def clips(options: Options) -> Iterator[Row]:
    peer, ours = scores({path: [(cut, cut) for cut in cuts] for path, cuts in known_cuts(options).items()})
    yield Row("cuts in the sample clips", str(peer), "every cut, none invented", str(ours), not ours.errors)


@cache
def takes(options: Options) -> list[Take]:
    return load_takes(known_cuts(options))


def spliced_film(options: Options, kind: str) -> dict[Path, list[Span]]:
    path, truth = options.work / f"{kind}.mp4", options.work / f"{kind}.json"
    if not truth.exists():
        splicer = Splicer(takes(options), SEED + (HARDER + FURTHER).index(kind), SHOTS)
        truth.write_text(json.dumps(write_film(path, getattr(splicer, kind)())))
    return {path: json.loads(truth.read_text())}


def harder(options: Options) -> Iterator[Row]:
    peers, all_ours = Score(), Score()
    for kind in HARDER:
        peer, ours = scores(spliced_film(options, kind))
        peers, all_ours = peers + peer, all_ours + ours
        yield Row(f"spliced: {kind.replace('_', ' ')}", str(peer), "", str(ours))
    yield Row("spliced, those six: F1", f"{peers.f1:.3f}", "0.95", f"{all_ours.f1:.3f}", all_ours.f1 >= 0.95)
    halved = 2 * all_ours.errors <= peers.errors
    yield Row("spliced, those six: errors", str(peers.errors), "at most half", str(all_ours.errors), halved)


def further(options: Options) -> Iterator[Row]:
    for kind in FURTHER:
        peer, ours = scores(spliced_film(options, kind))
        yield Row(f"spliced: {kind.replace('_', ' ')}", str(peer), "", str(ours))


def decode(path: Path, draft: bool = False) -> None:
    with path.open("rb") as file:
        for _ in Reel(file).frames(draft=draft):
            pass


def speed(options: Options) -> Iterator[Row]:
    """The clips' total, each at its median. CPU time counts every thread, and the peer decodes in several."""
    rivals: list[Callable[[Path], object]] = [peer_cuts, our_cuts, decode, lambda path: decode(path, True)]
    times = [side_by_side([path] * ROUNDS, *rivals, clock=time.process_time) for path in known_cuts(options)]
    peer, ours, bare, draft = map(sum, zip(*times, strict=True))
    measured = f"{ours:.2f} s, {peer / ours:.2f} times as fast"
    yield Row(
        "cutting the sample clips, CPU time", f"{peer:.2f} s", "twice as fast", measured, peer >= 2 * ours
    )
    yield Row("bare decoding", "", "", f"{bare:.2f} s")
    yield Row("bare decoding without deblocking, as cutting does it", "", "the floor", f"{draft:.2f} s")


def looped(source: Path, path: Path, seconds: int) -> Path:
    """The film played over and over, without being encoded again."""
    with av.open(path, "w") as output, av.open(source) as film:
        track = film.streams.video[0]
        copy, length, tick = output.add_stream_from_template(track), track.duration or 0, track.time_base or 0
        for offset in range(0, int(seconds / tick), length):
            film.seek(0)
            for packet in film.demux(track):
                if (
                    packet.pts is not None
                    and packet.dts is not None
                    and (packet.dts + offset) * tick < seconds
                ):
                    packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, copy
                    output.mux(packet)
    return path


def peak_megabytes(path: Path) -> float:
    our_cuts(path)
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def memory(options: Options) -> Iterator[Row]:
    (source,) = spliced_film(options, "graded_alike")
    our_cuts(source)  # Neither process is to compile.
    peaks = []
    for seconds in (60, 3600):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            peaks.append(
                process.submit(peak_megabytes, looped(source, options.work / "long.mp4", seconds)).result()
            )
    minute, hour = peaks
    measured = f"{minute:.0f} MB for a minute, {hour:.0f} MB for an hour"
    yield Row("peak memory while cutting", "", "the same (within 5%)", measured, hour <= 1.05 * minute)


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    "clips": clips,
    "harder": harder,
    "further": further,
    "speed": speed,
    "memory": memory,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
