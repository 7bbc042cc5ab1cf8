"""The way to the model process. Whichever process first needs it starts it; `cbird serve` does so at once."""

import atexit
import fcntl
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from catalog.imports import importable
from features.learned import host

LOCK = "models.lock"
ANSWER_SECONDS = 300
# A model process that was killed, as for lack of memory, is not started again by the same parent for this long.
REST_SECONDS = 30

_patience: ContextVar[float] = ContextVar("patience", default=math.inf)
_starting = threading.Lock()
_child: subprocess.Popen | None = None
_resting_until = 0.0


class Unavailable(Exception):
    """The models cannot answer now. The message is fit for visitors, and `cause` is for the operator."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


class Starting(Unavailable):
    """They are being loaded, or downloaded."""


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """Inside, wait no longer than this for the models to load. Commands and workers wait until they have."""
    token = _patience.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _patience.reset(token)


def ask(method: str, inputs: Sequence[Any], background: bool = False) -> Any:
    """What a method of `Networks` makes of the inputs, or Unavailable."""
    with _connection() as connection:
        try:
            connection.send((method, inputs, background))
            if not connection.poll(ANSWER_SECONDS):
                raise _failure(f"The model process gave no answer in {ANSWER_SECONDS} seconds.")
            result, error = connection.recv()
        except (EOFError, OSError):
            raise _failure("The model process stopped.") from None
    if error:
        raise _failure(error)
    return result


def trouble() -> Unavailable | None:
    """Why the models cannot be used, or None if they can."""
    try:
        _connection().close()
    except Unavailable as error:
        return error
    return None


def start() -> str:
    """Start the model process, unless it is running or the extra is off. Returns why it failed, if it has."""
    global _child, _resting_until
    if not settings.CBIRD_SEMANTIC:
        return ""
    with _starting, (settings.CBIRD_HOME / LOCK).open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            return lock.read()
        # The lock is free, so any earlier child has ended.
        if _child and (code := _child.wait()):
            _resting_until = _resting_until or time.monotonic() + REST_SECONDS
            if time.monotonic() < _resting_until:
                return f"The model process stopped with exit code {code}. Is there enough memory?"
        lock.truncate(0)
        _child, _resting_until = _spawn(lock.fileno()), 0.0
    return ""


@atexit.register
def stop() -> None:
    """End the model process, if this process started it."""
    global _child
    if _child:
        with _child:
            _child.kill()
        _child = None


def _spawn(lock: int) -> subprocess.Popen:
    models = (settings.CBIRD_SIGLIP_MODEL, settings.CBIRD_DINO_MODEL)
    arguments = map(str, (settings.CBIRD_HOME, lock, settings.CBIRD_WORKERS, *models))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", host.__name__, *arguments],
        env=os.environ | importable(),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=[lock],
    )


def _connection() -> Connection:
    if not settings.CBIRD_SEMANTIC:
        raise Unavailable(
            _(
                "Search by meaning is off. To turn it on, install the semantic extra "
                "(make run EXTRAS=semantic, or pip install '.[semantic]') and leave CBIRD_SEMANTIC unset."
            )
        )
    while True:
        try:
            return _connect()
        except (FileNotFoundError, ConnectionRefusedError):
            if cause := start():
                raise _failure(cause) from None
            if time.monotonic() >= _patience.get():
                raise Starting(_("Search by meaning is starting. Try again in a moment.")) from None
            time.sleep(0.1)


def _connect() -> Connection:
    # Through a link, because the library's path may be longer than a socket's address can be.
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, "s")
        link.symlink_to(settings.CBIRD_HOME / host.SOCKET)
        return Client(str(link), "AF_UNIX")


def _failure(cause: str) -> Unavailable:
    message = _(
        "Search by meaning is off, because its models cannot be had. To turn it on, let this machine reach the "
        "model hub, or name the models' folders in CBIRD_SIGLIP_MODEL and CBIRD_DINO_MODEL. "
        "The librarians' desk gives the cause."
    )
    return Unavailable(message, cause)
