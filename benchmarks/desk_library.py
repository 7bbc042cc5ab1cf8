"""Libraries with records and no files, for timing the desk. A large one is a small one's rows, copied."""

import shutil
from pathlib import Path

from more_itertools import chunked

from benchmarks.harness import Options, cbird
from benchmarks.in_process import SMALL, library_process

SHOTS_A_VIDEO = 5
NOUNS = ["barn", "bridge", "canal", "church", "farm", "forest", "garden"]
NOUNS += ["harbor", "mill", "orchard", "river", "tower", "village"]


def desk_library(options: Options, size: int) -> Path:
    home = options.work / f"desk-{size}"
    if not (home / "complete").exists():
        shutil.rmtree(home, ignore_errors=True)
    cbird(home, "migrate")
    if not (home / "complete").exists():
        with library_process(home) as process:
            process.submit(_fill, size).result()
        (home / "complete").touch()
    return home


def title_of(number: int) -> str:
    return f"View by the {NOUNS[number % len(NOUNS)]}"


def _fill(size: int) -> None:
    from django.db import transaction

    from catalog import models
    from catalog.curation.edits import Edit
    from catalog.curation.writing import Membership, apply_edits
    from catalog.models.keywords import keyword_ids

    with transaction.atomic():
        _write_block()
        _repeat_block(size)
        tags = list(keyword_ids(f"tag{n}" for n in range(size // 10)).values())
        models.Collection.objects.bulk_create(models.Collection(name=f"Series {n}") for n in range(1, 1001))
        for numbers in chunked(range(1, size + 1), 5000):
            Membership.objects.bulk_create(
                Membership(item_id=n, collection_id=2 + (n - 1) // 100) for n in numbers
            )
            models.ItemKeyword.objects.bulk_create(
                models.ItemKeyword(item_id=n, keyword_id=tags[(n - 1) // 10]) for n in numbers
            )
        models.Failure.objects.bulk_create(
            models.Failure(location=f"/scans/bad{n}.jpg", cause="it is empty") for n in range(size // 10)
        )
        pairs = (models.Duplicate(older_id=n, newer_id=n + 1) for n in range(1, size, 20))
        models.Duplicate.objects.bulk_create(pairs)
        apply_edits(dict.fromkeys(range(1, 61), Edit({"title": "Heron"})), None)
        _add_videos(size)
        _add_deeds(size)
        _add_crawls(size)


def _add_videos(size: int) -> None:
    """The later half of the items become shots."""
    from django.db.models import F

    from catalog.models import Item, Video

    first, place = size // 2 + 1, (F("pk") - 1) % SHOTS_A_VIDEO
    shots = Item._base_manager.filter(pk__gte=first)
    shots.update(original=F("pk") - place, shot_start=place * 4, shot_duration=4)
    Video.objects.bulk_create(Video(pk=n, stage="ready") for n in range(first, size + 1, SHOTS_A_VIDEO))


def _add_deeds(size: int) -> None:
    from catalog.models import Batch, Tombstone

    numbers = range(size + 1, size + size // 10 + 1)
    Batch.objects.bulk_create(Batch(kind="edit", title=f"Tag with tag{n}", stage="done") for n in numbers)
    Tombstone.objects.bulk_create(
        Tombstone(item_id=n, sha256=str(n), name=f"{n}.jpg", reason="Asked for") for n in numbers
    )


def _add_crawls(size: int) -> None:
    from django.utils import timezone

    from crawler.models import CrawlRun, CrawlSource, Event, Sighting
    from crawler.reasons import Reason

    now = timezone.now()
    sources = CrawlSource.objects.bulk_create(
        CrawlSource(name=f"Site {n}", start_urls=f"https://site{n}.example/") for n in range(100)
    )
    runs = CrawlRun.objects.bulk_create(
        CrawlRun(source=sources[n % len(sources)], state="finished", ended=now, counts={Reason.NEW: 10})
        for n in range(size // 10)
    )
    for numbers in chunked(range(1, size + 1), 5000):
        urls = {n: f"https://site.example/{n}" for n in numbers}
        Event.objects.bulk_create(
            Event(run=runs[(n - 1) // 10], url=f"{url}.jpg", reason=Reason.NEW, original_id=n)
            for n, url in urls.items()
        )
        Sighting.objects.bulk_create(
            Sighting(original_id=n, file_url=f"{url}.jpg", page_url=url, last_seen=now)
            for n, url in urls.items()
        )


def _write_block() -> None:
    from django.contrib.auth.models import User

    from catalog import models
    from catalog.curation.edits import Edit
    from catalog.curation.writing import apply_edits

    numbers = range(1, SMALL + 1)
    models.Original.objects.bulk_create(
        models.Original(pk=n, sha256=str(n), size=1, media="image") for n in numbers
    )
    models.Source.objects.bulk_create(
        models.Source(original_id=n, name=f"{n}.jpg", stem=str(n), location=f"/scans/{n}.jpg")
        for n in numbers
    )
    models.Item.objects.bulk_create(
        models.Item(pk=n, original_id=n, name=f"{n}.jpg", width=800, height=600) for n in numbers
    )
    edits = {
        n: Edit(
            {
                "title": title_of(n),
                "date": str(1860 + n * 7 % 150),
                "state": "published" if n > 70 else "review",
            },
            add_keywords={NOUNS[n % 6]: 1.0, NOUNS[6 + n % 7]: 1.0},
            add_collections={"All": None},
        )
        for n in numbers
    }
    apply_edits(edits, User.objects.create_superuser("benchmark"))


def _repeat_block(size: int) -> None:
    """Copy the first items, with every row that belongs to them or was derived from them."""
    from django.apps import apps
    from django.db import connection

    number = {"sha256": "id + {0}", "stem": "original_id + {0}", "name": "(original_id + {0}) || '.jpg'"}
    shifted = {"item_id": "item_id + {0}", "original_id": "original_id + {0}"}
    for meta in (model._meta for model in apps.get_models(include_auto_created=True)):
        columns = [str(field.column) for field in meta.concrete_fields]
        is_numbered = meta.db_table in ("catalog_item", "catalog_original")
        if meta.proxy or not (is_numbered or shifted.keys() & columns) or not meta.base_manager.exists():
            continue
        values = number | shifted | {"id": "id + {0}" if is_numbered else "NULL"}
        selected = ", ".join(values.get(column, f'"{column}"') for column in columns)
        key = "id" if is_numbered else min(shifted.keys() & columns)
        names = ", ".join(f'"{column}"' for column in columns)
        copy = f"INSERT INTO {meta.db_table} ({names}) SELECT {selected} FROM {meta.db_table} WHERE {key} <= {SMALL}"
        with connection.cursor() as cursor:
            for offset in range(SMALL, size, SMALL):
                cursor.execute(copy.format(offset))
