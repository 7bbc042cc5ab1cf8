"""Throw-away servers. Each keeps its data in a temporary folder, and listens on loopback alone."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.machines import eventually

# Debian keeps PostgreSQL's server programs off the PATH.
PATH = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name):
    return shutil.which(name, path=PATH) or pytest.skip(f"there is no {name} on PATH")


def client_library(name):
    return pytest.importorskip(name, reason="the cluster extra is not installed")


class Server:
    user = None

    def __enter__(self):
        self.port, self.folder = free_port(), tempfile.mkdtemp(prefix="cbird-server-")
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(
            self.command(),
            cwd=self.folder,
            user=self.user,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        eventually(self.is_ready)

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def is_ready(self):
        assert self.process.poll() is None
        try:
            self.probe()
        except Exception:
            return False
        return True

    def stop(self):
        self.process.kill()
        self.process.wait()


class Postgres(Server):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def prepare(self):
        self.psycopg = client_library("psycopg")
        self.url = f"postgresql://cbird@127.0.0.1:{self.port}"
        if self.user:
            shutil.chown(self.folder, self.user)
        command = [program("initdb"), "--no-sync", "--username=cbird", "--encoding=UTF8", "--locale=C", "."]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [program("postgres"), "-D", ".", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]

    def execute(self, statement):
        with self.psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def probe(self):
        self.execute("SELECT 1")

    def create(self, name):
        self.execute(f"CREATE DATABASE {name}")
        return {"DATABASE_URL": f"{self.url}/{name}"}

    def stop(self):
        self.process.send_signal(3)  # an immediate shutdown, which takes its children along
        self.process.wait()


class Redis(Server):
    def prepare(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = client_library("redis").from_url(self.url)

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def probe(self):
        self.client.ping()

    def create(self, name):
        self.client.flushall()
        return {"REDIS_URL": self.url}


class S3(Server):
    KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}

    def prepare(self):
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = client_library("boto3").client(
            "s3", "us-east-1", endpoint_url=self.url, aws_access_key_id="test", aws_secret_access_key="test"
        )
        Path(self.folder, "s3.json").write_text(
            '{"identities": [{"name": "test", "actions": ["Admin"],'
            ' "credentials": [{"accessKey": "test", "secretKey": "test"}]}]}'
        )

    def command(self):
        parts = ("master", "volume", "filer")
        return [
            *(
                program("weed"),
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-s3",
                "-s3.config=s3.json",
            ),
            *(
                "-master.volumeSizeLimitMB=64",
                "-volume.max=500",
                "-master.telemetry=false",
                "-s3.port.iceberg=0",
            ),
            *(f"-{part}.port={free_port()}" for part in parts),
            *(f"-{part}.port.grpc={free_port()}" for part in (*parts, "s3")),
            f"-s3.port={self.port}",
        ]

    def probe(self):
        self.client.list_buckets()

    def create(self, name):
        self.client.create_bucket(Bucket=name)
        return {"AWS_STORAGE_BUCKET_NAME": name, "AWS_ENDPOINT_URL": self.url, **self.KEYS}
