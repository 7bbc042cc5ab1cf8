"""A supervised program's side: `python -m cbird_site.child SUPERVISOR MODULE…` runs no longer than its supervisor."""

import contextlib
import os
import runpy
import signal
import sys

from catalog.processes import end_with

HEARTBEAT = "CBIRD_HEARTBEAT_PIPE"


def beat() -> None:
    """Tell the supervisor, if there is one, that this program does not hang."""
    if pipe := os.environ.get(HEARTBEAT):
        with contextlib.suppress(BrokenPipeError):
            os.write(int(pipe), b".")


if __name__ == "__main__":
    _, supervisor, *sys.argv = sys.argv
    end_with(int(supervisor), signal.SIGTERM)
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
