"""Files in an S3 bucket, for a library on many machines."""

import io
import os
import threading
from functools import cache
from typing import Any, cast

import boto3
import smart_open.s3
from django.core.files import File
from storages.backends.s3 import S3Storage

# A seek backwards costs a new request unless it stays within this, and Pillow makes two for every picture.
BUFFER_BYTES = 128 * 2**10

_connecting = threading.Lock()  # a session is not for two threads at once


@cache
def _session() -> boto3.Session:
    """Forks inherit it with the description of S3 that it has read, which takes longer than most files do."""
    return boto3.Session()


@cache
def _connection(process: int, config: Any) -> Any:
    """One for each process, since a fork must not talk on its parent's sockets."""
    with _connecting:
        return _session().resource("s3", config=config)


class BucketStorage(S3Storage):
    @property
    def connection(self) -> Any:
        return _connection(os.getpid(), self.client_config)

    @property
    def bucket(self) -> Any:
        return self.connection.Bucket(self.bucket_name)

    def _open(self, name: str, mode: str = "rb") -> File:
        """Reads only what is asked for: a tile or a second of film must not fetch its whole file."""
        try:
            stream = smart_open.s3.open(self.bucket_name, name, mode, client=self.connection.meta.client)
        except OSError:
            if self.exists(name):
                raise
            raise FileNotFoundError(name) from None  # which is no outage
        return File(io.BufferedReader(cast(io.RawIOBase, stream), BUFFER_BYTES), name)
