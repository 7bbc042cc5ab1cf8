"""The real `cbird` command, as a machine runs it: in a folder and an environment of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

MANAGE = Path(__file__).parent.parent / "manage.py"
PATIENCE = 600


def eventually(check, seconds=PATIENCE):
    """What `check` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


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
