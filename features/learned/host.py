"""The model process. It holds the networks for every process of a library on this host.

`client.start` runs it. It listens only once the networks are loaded, writes into the lock file that it
inherits why they could not be, and ends with the process that started it.
"""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from features.vision.learned.networks import Networks

SOCKET = "models.socket"
RETRY_SECONDS = 300
BACKGROUND_NICENESS = 10


def main(home: str, lock: int, workers: int, siglip: str, dino: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    networks = _load(siglip, dino, lock)
    # Searches have threads of their own, so that none waits behind a batch of new pictures.
    pools = {False: ThreadPoolExecutor(workers), True: ThreadPoolExecutor(workers, initializer=_step_back)}
    os.chdir(home)  # a socket's address may be only about 100 bytes long
    os.umask(0o077)
    Path(SOCKET).unlink(missing_ok=True)
    with Listener(SOCKET, "AF_UNIX", backlog=128) as listener:
        while True:
            threading.Thread(target=_answer, args=(listener.accept(), networks, pools), daemon=True).start()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _load(siglip: str, dino: str, lock: int) -> "Networks":
    while True:
        try:
            from features.vision.learned.networks import Networks

            networks = Networks(siglip, dino)
        except Exception as error:
            os.ftruncate(lock, 0)
            os.write(lock, (str(error) or repr(error)).encode())
            time.sleep(RETRY_SECONDS)
        else:
            os.ftruncate(lock, 0)
            return networks


def _step_back() -> None:
    if sys.platform == "linux":  # elsewhere, niceness belongs to the whole process
        os.nice(BACKGROUND_NICENESS)


def _answer(connection: Connection, networks: "Networks", pools: Mapping[bool, Executor]) -> None:
    with connection, contextlib.suppress(EOFError, OSError):
        method, inputs, background = connection.recv()
        work = pools[background].submit(getattr(networks, method), inputs)
        error = work.exception()
        # As text, since unpickling one of torch's errors would import torch.
        connection.send((None, f"{type(error).__name__}: {error}") if error else (work.result(), ""))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4], sys.argv[5])
