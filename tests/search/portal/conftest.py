import numpy as np
import pytest

from catalog.models import Collection
from tests.library import plain, sample


def landscape(top, bottom):
    picture = plain(top, (160, 120))
    picture[60:] = plain(bottom, (160, 60))
    return picture


@pytest.fixture
def gallery(library):
    """A small described library, by title."""
    outdoors = Collection.objects.create(name="Outdoors")
    fields = Collection.objects.create(name="Fields", parent=outdoors)
    stripes = np.tile(np.array([0, 0, 0, 255, 255, 255], np.uint8), (120, 27))
    items = [
        library.add(sample("chelsea.png"), title="Tabby cat", date="c. 1950", rights="CC BY 4.0"),
        library.add(sample("coffee.png"), title="Coffee cup", date="1880s"),
        library.add(landscape("#3366cc", "#5c9a3a"), title="Airplane over a meadow", collection=fields),
        library.add(landscape("#5c9a3a", "#3366cc"), title="Airplane over a lake", collection=outdoors),
        library.add(plain("#d22c2c", (160, 120)), title="Red <b>square</b>", creator="Print room"),
        library.add(stripes, title="Fence"),
    ]
    library.index()
    return {item.title: item for item in items}
