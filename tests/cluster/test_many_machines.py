import io
import json

from PIL import Image

from features.extractors import color
from tests.library import as_base64, encoded, sample
from tests.machines import eventually, write_pictures

NAMES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png", "ihc.png")


def found(http, query):
    answer = http.post("/api/v1/search/", json={"query": query}).raise_for_status().json()
    return [hit["name"] for hit in answer["results"]]


def segments(machine):
    return {path.relative_to(machine.home) for path in machine.home.glob("indexes/*/*[0-9]")}


def test_two_workers_and_two_web_nodes_that_share_no_disk(machine, tmp_path):
    pictures = tmp_path / "pictures"
    pictures.mkdir()
    for name in NAMES:
        (pictures / name).write_bytes(encoded(sample(name)))
    workers, nodes = [machine("worker-1"), machine("worker-2")], [machine("web-1"), machine("web-2")]
    for worker in workers:
        worker.start("worker")
    first, second = (node.serve("--no-workers") for node in nodes)
    assert machine("desk").enter(pictures).wait() == 0

    like_the_cat = {"type": "similar", "image": as_base64(sample("chelsea.png", 200))}
    for http in (first, second):
        eventually(lambda http=http: len(found(http, like_the_cat)) == len(NAMES))
        assert found(http, like_the_cat)[0] == "chelsea.png"
        assert found(http, {"type": "keywords", "text": "vehicles NOT rocket"}) == ["motorcycle_left.png"]
        item = http.get("/api/v1/items/").json()["results"][0]
        assert Image.open(io.BytesIO(http.get(item["thumbnail"]).content)).width == item["width"]
        tile = http.get(f"/iiif/3/{item['id']}/0,0,64,32/max/0/default.jpg")
        assert Image.open(io.BytesIO(tile.content)).size == (64, 32)

    upload = first.post("/api/v1/uploads/", files={"image": encoded(sample("coffee.png", 200))}).json()
    assert found(second, {"type": "similar", "upload": upload["upload"]})[0] == "coffee.png"
    eventually(
        lambda: segments(nodes[0]) == segments(nodes[1]) in map(segments, workers) and segments(nodes[0])
    )
    assert not any((each.home / "files").exists() for each in (*workers, *nodes))

    newcomer = machine("newcomer")
    assert (
        json.loads(newcomer.run("search", "--like", pictures / "ihc.png", "--json"))["results"][0]["name"]
        == "ihc.png"
    )


def test_only_older_versions_of_an_index_leave_the_bucket(machine, shared, s3, tmp_path):
    bucket, version = {"Bucket": shared["AWS_STORAGE_BUCKET_NAME"]}, color.EXTRACTOR.version
    older, *others = (f"indexes/{name}/0-9.0.tar" for name in (f"color-{version - 1}", "color-99", "extra-1"))
    for key in (older, *others):
        s3.client.put_object(**bucket, Key=key, Body=b"segment")
    machine("desk").run("ingest", write_pictures(tmp_path / "pictures", 1))
    listed = s3.client.list_objects_v2(**bucket, Prefix="indexes/")["Contents"]
    assert {each["Key"] for each in listed} & {older, *others} == set(others)
