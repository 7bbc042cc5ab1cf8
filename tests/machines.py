"""The real `cbird` command, as a machine runs it: in a folder and an environment of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image

MANAGE = Path(__file__).parent.parent / "manage.py"
PATIENCE = 600
# For `cbird shell`: what an upload does. It enters a list of paths, and leaves all else to the workers.
ENTER = """
from pathlib import Path
from catalog.ingest.batch import ingest_paths
ingest_paths(map(Path, {!r}), collection_name=None, state="published", workers=1)
"""


def eventually(check, seconds=PATIENCE, pause=0.3):
    """What `check` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def write_pictures(folder, count, first=0):
    """Small pictures that all differ: 0.png, 1.png…"""
    folder.mkdir()
    for number in range(first, first + count):
        blocks = np.random.default_rng(number).integers(0, 256, (6, 8, 3), dtype=np.uint8)
        Image.fromarray(blocks.repeat(8, axis=0).repeat(8, axis=1)).save(folder / f"{number}.png")
    return folder


class Machine:
    def __init__(self, home, environment=()):
        self.home, self.processes = home, []
        self.environment = os.environ | dict(environment) | {"CBIRD_HOME": str(home)}

    def start(self, *arguments, **options):
        command = [sys.executable, MANAGE, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, env=self.environment, text=True, **options))
        return self.processes[-1]

    def run(self, *arguments):
        """What a command prints. It must succeed."""
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, output + errors
        return output

    def enter(self, *paths):
        return self.start("shell", "--no-imports", "--command", ENTER.format([str(path) for path in paths]))

    def serve(self, *arguments, **options):
        """A client of a new `cbird serve`."""
        server = self.start("serve", "--port", 0, *arguments, stdout=subprocess.PIPE, **options)
        url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)

    def stop(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait()
