"""A test's handle on its library."""

import base64
import io
from importlib.resources import files

import numpy as np
from PIL import Image

from catalog.ingest.door import Arrival, admit
from catalog.models import State
from catalog.records import Record


def sample(name, side=400):
    """One of scikit-image's photographs (astronaut.png, chelsea.png, coffee.png, rocket.jpg…), as an array."""
    image = Image.open(files("skimage") / "data" / name).convert("RGB")
    image.thumbnail((side, side))
    return np.array(image)


def plain(color, size=(64, 48)):
    return np.array(Image.new("RGB", size, color))


def encoded(picture, file_format="PNG", **options):
    """An array or a Pillow image, as the bytes of a file."""
    buffer = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(
        buffer, file_format, **options
    )
    return buffer.getvalue()


def as_base64(picture):
    return base64.b64encode(picture if isinstance(picture, bytes) else encoded(picture)).decode()


class Library:
    def __init__(self, client, folder):
        self.client, self.folder, self.count = client, folder, 0

    def add(self, picture=None, name=None, *, state=State.PUBLISHED, collection=None, keywords=(), **fields):
        """Admit an array, a Pillow image or a file's bytes. Call `index` before a visual search."""
        self.count += 1
        if picture is None:
            picture = plain((self.count % 256, self.count // 256, 0), (8, 8))
        path = self.folder / (name or f"{self.count}.png")
        path.write_bytes(picture if isinstance(picture, bytes) else encoded(picture))
        record = Record(fields, dict.fromkeys(keywords, 1.0))
        return admit(
            Arrival(path, path.name, str(path), record=record, collection=collection, state=state)
        ).item

    def index(self):
        from cbird_site.work import catch_up
        from features.pending import set_aside

        catch_up(workers=1)
        assert [attempt.cause for attempt in set_aside()] == []

    def post(self, query, **options):
        return self.client.post(
            "/api/v1/search/", {"query": query, **options}, content_type="application/json"
        )

    def search(self, query, **options):
        response = self.post(query, **options)
        assert response.status_code == 200, response.content
        return response.json()["results"]

    def ids(self, query, **options):
        return [hit["id"] for hit in self.search(query, **options)]

    def names(self, query, **options):
        return [hit["name"] for hit in self.search(query, **options)]

    def refusal(self, query, **options):
        """The field and the cause with which the API refuses a query."""
        response = self.post(query, **options)
        assert response.status_code == 400, response.content
        return response.json()["field"], response.json()["detail"]
