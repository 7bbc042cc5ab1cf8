"""OAI-PMH pages on a large library, and IIIF tiles of a large scan.

Libraries of 1,000 and 100,000 published items are written straight into their tables, each item with three keywords
and two collections. Tiles are 512 pixels square, from random places and levels of a 100-megapixel JPEG and random
places of a 2,048-pixel one, both made of one photograph repeated, once their pyramids exist. Requests go through
Django's test client, in one process for each library, in turns. Times are medians of CPU time.
"""

import random
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from more_itertools import chunked
from PIL import Image
from skimage import data

from benchmarks.harness import Options, Row, cbird, main
from benchmarks.in_process import LARGE, SMALL, compared, library_process

SMALL_SIDE, SCAN_SIDE = 2048, 10_000
TILE = 512
TURNS = 31
RECORDS = "/oai?verb=ListRecords&metadataPrefix=oai_dc"


def _new_library(home: Path) -> Path:
    shutil.rmtree(home, ignore_errors=True)
    cbird(home, "migrate")
    return home


def _fill(size: int) -> dict[str, str]:
    """Gives the pages to time. Collection 1 holds every item, and each other one a hundred."""
    from django.db import transaction

    from catalog import feed, models
    from catalog.models.keywords import keyword_ids

    models.Collection.objects.bulk_create(
        models.Collection(pk=n, name=f"Series {n}") for n in range(1, 2 + size // 100)
    )
    keywords = list(keyword_ids(f"tag{number}" for number in range(size // 10)).values())
    member = models.Item.collections.through
    for numbers in chunked(range(1, size + 1), 500):
        with transaction.atomic():
            models.Original.objects.bulk_create(
                models.Original(pk=n, sha256=f"{n:064x}", size=1, media="image", mime_type="image/jpeg")
                for n in numbers
            )
            models.Item.objects.bulk_create(
                models.Item(pk=n, original_id=n, title=f"View {n}", width=800, height=600, state="published")
                for n in numbers
            )
            member.objects.bulk_create(
                member(item_id=n, collection_id=pk) for n in numbers for pk in (1, 2 + (n - 1) // 100)
            )
            models.ItemKeyword.objects.bulk_create(
                models.ItemKeyword(item_id=n, keyword_id=keywords[(n + step) % len(keywords)])
                for n in numbers
                for step in range(3)
            )
            feed.record(numbers)
    entry = models.FeedEntry.objects.filter(collection=None).order_by("-changed", "-pk")[100]
    near_the_end = feed.Cursor(entry.changed, entry.pk)
    return {
        "ListRecords, first page": RECORDS,
        "ListRecords, last page": f"/oai?verb=ListRecords&resumptionToken={near_the_end}..",
        "ListRecords of a set that holds all": f"{RECORDS}&set=1",
        "ListRecords of the newest set": f"{RECORDS}&set={1 + size // 100}",
        "ListIdentifiers from a date": "/oai?verb=ListIdentifiers&metadataPrefix=oai_dc&from=2000-01-01",
        "GetRecord": f"/oai?verb=GetRecord&metadataPrefix=oai_dc&identifier=oai:localhost:{size}",
        "Identify": "/oai?verb=Identify",
        "ListSets, last 10": f"/oai?verb=ListSets&resumptionToken={size // 100 - 9}",
        "API, last page of changes": f"/api/v1/changes/?limit=100&cursor={near_the_end}",
        "API, last page of items": f"/api/v1/items/?limit=100&after={size - 100}",
    }


def harvesting(options: Options) -> Iterator[Row]:
    homes = [_new_library(options.work / f"harvested-{size}") for size in (SMALL, LARGE)]
    with library_process(homes[0]) as small, library_process(homes[1]) as large:
        near, far = small.submit(_fill, SMALL).result(), large.submit(_fill, LARGE).result()
        for name in near:
            measure = f"{name}: {LARGE:,} items against {SMALL:,}"
            yield compared(measure, small, large, [(near[name], far[name])] * TURNS)


def _add_picture(folder: Path, side: int) -> tuple[int, float]:
    """Gives its item's id, and the CPU seconds that its pyramid took."""
    from catalog.iiif.pyramid import store_pyramid
    from catalog.iiif.service import ImageService
    from catalog.ingest.door import Arrival, admit
    from catalog.models import Item, State

    photograph, path = data.astronaut(), folder / f"{side}.jpg"
    repeats = -(-side // len(photograph))
    Image.fromarray(np.tile(photograph, (repeats, repeats, 1))[:side, :side]).save(path, quality=90)
    item = admit(Arrival(path, path.name, str(path), state=State.PUBLISHED)).item
    start = time.process_time()
    store_pyramid(*ImageService.all_of(Item.objects.filter(pk=item.pk)))
    return item.pk, time.process_time() - start


def _tile_url(item: int, side: int, scale: int, on_grid: bool, chance: random.Random) -> str:
    span = TILE * scale
    x, y = (
        chance.randrange(side // span) * span if on_grid else chance.randrange(1, side - span) for _ in "xy"
    )
    return f"/iiif/3/{item}/{x},{y},{span},{span}/{TILE},{TILE}/0/default.jpg"


def tiles(options: Options) -> Iterator[Row]:
    home, chance = _new_library(options.work / "tiled"), random.Random(0)
    with library_process(home) as library:
        small, _ = library.submit(_add_picture, home, SMALL_SIDE).result()
        scan, seconds = library.submit(_add_picture, home, SCAN_SIDE).result()
        for measure, on_grid in (("A viewer's tile", True), ("A region off the grid", False)):
            urls = [
                (
                    _tile_url(small, SMALL_SIDE, 1, on_grid, chance),
                    _tile_url(scan, SCAN_SIDE, 2 ** chance.randrange(4), on_grid, chance),
                )
                for _ in range(3 * TURNS)
            ]
            yield compared(f"{measure}: 100 megapixels against 4", library, library, urls)
    yield Row("Making the scan's pyramid, once, in the background", "", "", f"{seconds:.1f} s")


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {"harvesting": harvesting, "tiles": tiles}

if __name__ == "__main__":
    main(__doc__, PARTS)
