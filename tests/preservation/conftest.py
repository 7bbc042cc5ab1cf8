import numpy as np
import pytest

from catalog.models import Collection, State
from cbird_site.preservation import indexes
from tests.library import sample


@pytest.fixture
def stocked(library, monkeypatch):
    """A library with a photograph in a collection, a cut-out, and an item under review. Gives the three."""
    monkeypatch.setattr(indexes, "WATCHING_SECONDS", 0)
    cut_out = np.dstack([sample("coffee.png", 96), np.full((64, 96), 255, np.uint8)])
    cut_out[:20, :, 3] = 0
    animals = Collection.objects.create(name="Animals")
    items = [
        library.add(sample("chelsea.png", 160), "cat.png", collection=animals, keywords=["cat"]),
        library.add(cut_out, "cup.png", title="A cup"),
        library.add(sample("rocket.jpg", 96), "rocket.png", state=State.REVIEW),
    ]
    library.index()
    return items
