"""Files in an S3 bucket, for a library on many machines."""

import os
from functools import cache
from typing import IO, Any, cast

import boto3
import smart_open.s3
from django.core.files import File
from storages.backends.s3 import S3Storage


@cache
def _connection(process: int, config: Any) -> Any:
    """One for each process, since a fork must not talk on its parent's sockets."""
    return boto3.Session().resource("s3", config=config)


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
        return File(cast(IO[bytes], stream), name)
