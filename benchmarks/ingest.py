"""The cost of a whole `cbird ingest`, and of starting the command.

CPU time is that of the command and all its processes, start-up included, into a new library, once the kernels are
compiled. The photographs are those of the buildings set, enlarged to 1,024 pixels or to 1, 12 or 150 megapixels,
with sensor-like noise, at JPEG quality 90.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.harness import MANAGE, Options, Row, cbird, main, side_by_side

PHOTOGRAPHS, ENLARGED = 400, 60
# A small go-between, because a direct child would count this process's peak memory as its own.
METERED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
BARE_DJANGO = """
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure(INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")])
execute_from_command_line(["django", "--help"])
"""


def photographs(options: Options) -> Iterator[Row]:
    paths = _enlarged(options, _photographs(options)[:PHOTOGRAPHS], 1024)
    _ingest(paths[:2])
    ours = _ingest(paths)[0] / len(paths)
    sift, greys = cv2.SIFT.create(1500), [np.asarray(Image.open(path).convert("L")) for path in paths[::4]]
    start = time.process_time()
    for grey in greys:
        sift.detectAndCompute(grey, None)
    peer = (time.process_time() - start) / len(greys)
    yield Row(
        "a whole ingest, CPU a photograph",
        f"SIFT alone {peer * 1000:.0f} ms",
        "1.5×",
        f"{ours * 1000:.0f} ms, {ours / peer:.2f}×",
        ours <= 1.5 * peer,
    )


def sizes(options: Options) -> Iterator[Row]:
    paths = _photographs(options)[:ENLARGED]
    _ingest(paths[:2])
    start_up = _ingest(paths[:1])[0]
    (small, _), (large, memory) = (_ingest(_enlarged(options, paths, side)) for side in (1155, 4000))
    small, large = ((seconds - start_up) / (len(paths) - 1) for seconds in (small, large))
    yield Row(
        "a 12-megapixel JPEG, CPU without start-up",
        f"1 megapixel {small * 1000:.0f} ms",
        "2×",
        f"{large * 1000:.0f} ms, {large / small:.2f}×",
        large <= 2 * small,
    )
    yield Row("the largest process meanwhile", "", "1 GB", f"{memory / 2**20:.0f} MB", memory < 2**30)
    seconds, memory = _ingest(_enlarged(options, paths[:1], 14_150))
    yield Row("a 150-megapixel JPEG", "", "", f"{seconds:.1f} s with start-up, {memory / 2**20:.0f} MB")
    icons = _enlarged(options, paths, 32)
    yield Row("a 32-pixel icon", "", "", f"{1000 * (_ingest(icons)[0] - start_up) / (len(icons) - 1):.0f} ms")


def shell(options: Options) -> Iterator[Row]:
    home = options.work / "art"
    cbird(home, "ingest", options.data / "art")
    bare, *ours = side_by_side(
        range(9),
        lambda _: subprocess.run([sys.executable, "-c", BARE_DJANGO], check=True, capture_output=True),
        lambda _: cbird(home, "--help"),
        lambda _: cbird(home, "search", "animal"),
        lambda _: cbird(home, "search", "--like", _photographs(options)[0]),
    )
    for name, seconds in zip(("--help", "search WORDS", "search --like IMAGE"), ours, strict=True):
        target = "--like" not in name
        yield Row(
            f"`cbird {name}`",
            f"a bare Django command {bare:.2f} s",
            "2×" if target else "",
            f"{seconds:.2f} s, {seconds / bare:.1f}×",
            seconds <= 2 * bare if target else None,
        )


def _photographs(options: Options) -> list[Path]:
    return sorted((options.data / "buildings" / "images").iterdir())


def _enlarged(options: Options, paths: Sequence[Path], side: int) -> list[Path]:
    folder, rng = options.work / f"photographs-{side}", np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
    for path in paths:
        if not (folder / path.name).exists():
            rgb = np.asarray(Image.open(path).convert("RGB").resize((side, side * 3 // 4)))
            noisy = np.minimum(rgb, 249) + rng.integers(0, 7, rgb.shape, np.uint8)
            Image.fromarray(noisy).save(folder / path.name, quality=90)
    return [folder / path.name for path in paths]


def _ingest(paths: Sequence[Path]) -> tuple[float, int]:
    """The CPU seconds that it takes, and the peak bytes of its largest process."""
    with tempfile.TemporaryDirectory() as home:
        command: list[str | Path] = [sys.executable, "-c", METERED, sys.executable, MANAGE, "ingest", *paths]
        done = subprocess.run(command, env=os.environ | {"CBIRD_HOME": home}, check=True, capture_output=True)
    seconds, kilobytes = done.stdout.split()[-2:]
    return float(seconds), int(kilobytes) * 1024


PARTS = {"photographs": photographs, "sizes": sizes, "shell": shell}

if __name__ == "__main__":
    main(__doc__, PARTS)
