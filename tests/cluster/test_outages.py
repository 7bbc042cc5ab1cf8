"""PostgreSQL, Redis and the bucket fail in mid-work."""

import io
import os
import subprocess
import tarfile

import numpy as np
from filelock import FileLock

from features.extractors import MODULES
from tests.machines import eventually, write_pictures


def count(postgres, shared, rows):
    with postgres.psycopg.connect(shared["DATABASE_URL"]) as connection:
        return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def indexed(machine):
    """How many stills the machine's segments of the last extractor hold."""
    try:
        return sum(
            len(np.load(path)) for path in machine.home.glob(f"indexes/{MODULES[-1]}-*/*[0-9]/stills.*")
        )
    except FileNotFoundError:  # they were merged meanwhile
        return 0


def run_a_task(machine, folder):
    machine.run(
        "shell", "-c", f"from django_q.tasks import async_task; async_task('os.mkdir', {str(folder)!r})"
    )
    eventually(folder.exists)


def test_the_work_goes_on_when_redis_and_the_database_fail(machine, shared, postgres, redis, tmp_path):
    batches = [write_pictures(tmp_path / str(start), 20, start) for start in (0, 20, 40)]
    worker, desk = machine("worker"), machine("desk")
    desk.run("migrate")
    running = worker.start("worker")

    def has(rows, least):
        return eventually(lambda: count(postgres, shared, rows) >= least, pause=0.02)

    entering = desk.enter(batches[0])
    has("catalog_item", 3)
    redis.client.flushall()
    has("catalog_item", 6)
    with redis.down():
        assert entering.wait() == desk.enter(batches[1] / "20.png").wait() == 0
        eventually(lambda: indexed(worker) == 21)
        run_a_task(desk, tmp_path / "asked for while Redis was down")

    ingest = desk.start("ingest", batches[1], stderr=subprocess.PIPE)
    has("catalog_item", 25)
    with postgres.down():
        message = ingest.communicate()[1]
    assert ingest.returncode == os.EX_TEMPFAIL
    assert "the database server is not available" in message
    assert "Traceback" not in message

    with FileLock(worker.home / "catch-up.lock"):
        assert desk.enter(*batches).wait() == 0
    has("features_feature", 40 * len(MODULES))
    with postgres.down():  # under the worker, this time
        pass
    eventually(lambda: indexed(worker) == 60)

    run_a_task(desk, tmp_path / "it listens to Redis again")
    assert running.poll() is None
    assert [count(postgres, shared, table) for table in ("catalog_item", "catalog_source")] == [60, 60]
    assert count(postgres, shared, "features_feature") == 60 * len(MODULES)
    assert count(postgres, shared, "catalog_failure") == count(postgres, shared, "features_attempt") == 0
    desk.run("verify")


def test_a_bucket_that_fails_costs_no_file_and_no_segment(machine, shared, postgres, s3, tmp_path):
    pictures, desk, node = write_pictures(tmp_path / "pictures", 3), machine("desk"), machine("node")
    cut_off = machine("cut-off")
    cut_off.environment["AWS_SECRET_ACCESS_KEY"] = "outdated"
    ingest = cut_off.start("ingest", pictures, stderr=subprocess.PIPE)
    assert "the storage bucket is not available" in ingest.communicate()[1]
    assert (ingest.returncode, count(postgres, shared, "catalog_failure")) == (os.EX_TEMPFAIL, 0)
    desk.run("ingest", pictures)

    bucket = {"Bucket": shared["AWS_STORAGE_BUCKET_NAME"]}
    [listed] = s3.client.list_objects_v2(**bucket, Prefix=f"indexes/{MODULES[-1]}-")["Contents"]
    archive = bytearray(s3.client.get_object(**bucket, Key=listed["Key"])["Body"].read())
    with tarfile.open(fileobj=io.BytesIO(archive)) as members:
        stills = members.getmember("stills.ids.npy")
    archive[stills.offset_data + stills.size - 1] ^= 1
    s3.client.put_object(**bucket, Key=listed["Key"], Body=bytes(archive))

    node.run("fetch_indexes")
    assert indexed(node) == 0
    desk.run("ingest", pictures)  # or any worker's next catch-up
    node.run("verify")
    assert indexed(node) == 3
