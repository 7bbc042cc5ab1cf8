"""Real PostgreSQL, Redis and S3 servers on loopback, and machines that share nothing else."""

import uuid

import pytest

from tests.cluster.servers import S3, Postgres, Redis
from tests.machines import Machine


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="package")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="package")
def s3():
    with S3() as server:
        yield server


@pytest.fixture
def shared(postgres, redis, s3):
    """The environment of a new, empty library on the servers."""
    name = f"library{uuid.uuid4().hex[:12]}"
    return postgres.create(name) | redis.create(name) | s3.create(name) | {"CBIRD_SECRET_KEY": name * 3}


@pytest.fixture
def machine(shared, tmp_path):
    """Makes a machine of that library, with a folder of its own."""
    made = []

    def make(name):
        made.append(Machine(tmp_path / name, shared | {"CBIRD_WORKERS": "1"}))
        return made[-1]

    yield make
    for each in made:
        each.stop()
