"""The librarian's desk on large libraries.

A library of 1,000 items has records and no files; one of 100,000 is made by copying its rows. Each item has a
title, a date, three keywords, two collections and a change in its history, and 7 in 100 wait for review. Each
list is requested through Django's test client, from one process for each library, in turns; times are medians
of CPU time. The lists of videos, crawls, batches and tombstones are empty. Imports and batch edits run through
the background task's code, each in a new process whose peak memory is read from the system. Flat memory means
that ten times the rows take at most a quarter more.
"""

import csv
import multiprocessing
import os
import resource
import shutil
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from more_itertools import chunked

from benchmarks.harness import Options, Row, cbird, main

SMALL, LARGE = 1000, 100_000
TURNS = 9
ITEMS = "/admin/catalog/item/"
VIEWS = {
    "items by title": f"{ITEMS}?o=1",
    "items by date": f"{ITEMS}?o=-3",
    "published items by title": f"{ITEMS}?o=1&state__exact=published",
    "items of a collection that holds all": f"{ITEMS}?collection=1",
    "items of a collection of 100": f"{ITEMS}?collection=2",
    "items of the 1880s": f"{ITEMS}?period=1880s",
    "items with a rare word": f"{ITEMS}?q=heron",
    "review queue": f"{ITEMS}review/",
    "near-duplicates": f"{ITEMS}duplicates/",
}
NOUNS = ["barn", "bridge", "canal", "church", "farm", "forest", "garden"]
NOUNS += ["harbor", "mill", "orchard", "river", "tower", "village"]


def _process(home: Path) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _open, (home,))


def _open(home: Path) -> None:
    import django

    os.environ.update(CBIRD_HOME=str(home), DJANGO_SETTINGS_MODULE="cbird_site.settings")
    django.setup()


def _library(options: Options, size: int) -> Path:
    home = options.work / f"desk-{size}"
    if not (home / "filled").exists():
        shutil.rmtree(home, ignore_errors=True)
    cbird(home, "migrate")
    if not (home / "filled").exists():
        with _process(home) as process:
            process.submit(_fill, size).result()
        (home / "filled").touch()
    return home


def _title(number: int) -> str:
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
                "title": _title(n),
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


def _lists() -> dict[str, str]:
    from django.contrib import admin
    from django.urls import reverse

    reverse("admin:index")  # loads the admin
    return {
        str(meta.verbose_name_plural): reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
        for meta in (model._meta for model in admin.site._registry)
    }


def _request(url: str) -> tuple[float, int]:
    """The CPU seconds and the queries of one page."""
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get())
    client.get("/healthz")  # a new client loads its middleware
    with CaptureQueriesContext(connection) as queries:
        start = time.process_time()
        status = client.get(url).status_code
        taken = time.process_time() - start
    if status != 200:
        raise RuntimeError(f"{url} answered {status}")
    return taken, len(queries)


def lists(options: Options) -> Iterator[Row]:
    with _process(_library(options, SMALL)) as small, _process(_library(options, LARGE)) as large:
        for name, url in (small.submit(_lists).result() | VIEWS).items():
            turns = [
                [each.submit(_request, url).result() for each in (small, large)] for _ in range(TURNS + 1)
            ]
            few, many = (statistics.median(turn[side][0] for turn in turns[1:]) for side in (0, 1))
            queries = [count for _seconds, count in turns[-1]]
            yield Row(
                f"admin list, 100,000 items: {name}",
                f"{few * 1000:.0f} ms, {queries[0]} queries with 1,000",
                "at most 2×, as many queries",
                f"{many / few:.2f}× ({many * 1000:.0f} ms), {queries[1]} queries",
                many <= 2 * few and queries[0] == queries[1],
            )


def _write_sheet(path: Path, rows: int) -> None:
    from openpyxl import Workbook

    def table() -> Iterator[list[str]]:
        yield ["file", "title", "creator", "date", "keywords"]
        for n in range(1, rows + 1):
            yield [
                f"{n}.jpg",
                f"{_title(n + 1)}, plate {n}",
                f"Studio {n % 500}",
                f"c. {1700 + n % 99}",
                "print",
            ]

    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(table())
        return
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in table():
        sheet.append(row)
    book.save(path)


def _import(path: Path) -> int:
    from catalog.sheets.unattended import apply_sheet

    return apply_sheet(path, "", None, keep_state=False, progress=lambda batch: None).changed


def _edit(count: int) -> int:
    from catalog.curation import batches
    from catalog.curation.edits import Edit

    batch = batches.gather(range(1, count + 1), None)
    edit = Edit({"rights": "In copyright"}, add_keywords={"survey": 1.0}, add_collections={"Survey": None})
    batches.start_edit(batch, edit, "Benchmark")
    batches.resume()
    batch.refresh_from_db()
    return batch.changed


def _measured(job: Callable[[Any], int], argument: Any) -> tuple[int, float, float]:
    """The items changed, the CPU seconds and the process's peak in MB."""
    start = time.process_time()
    changed = job(argument)
    return changed, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _scaling(options: Options, measure: str, job: Callable[[Any], int], sizes: dict[int, Any]) -> Row:
    results, copy = [], options.work / "desk-copy"
    for size, argument in sizes.items():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(_library(options, LARGE), copy)
        with _process(copy) as process:
            changed, seconds, peak = process.submit(_measured, job, argument).result()
        if changed != size:
            raise RuntimeError(f"{measure} changed {changed} items, not {size}")
        results.append((size, seconds, peak))
    shutil.rmtree(copy)
    (few, _, low), (many, seconds, high) = results
    measured = f"{high:.0f} MB; {seconds:.0f} s of CPU, {many / seconds:,.0f} a second"
    return Row(measure, f"{low:.0f} MB for {few:,}", "flat memory", measured, high <= 1.25 * low)


def imports(options: Options) -> Iterator[Row]:
    for kind in ("csv", "xlsx"):
        sheets = {rows: options.work / f"desk-{rows}.{kind}" for rows in (5000, 50_000)}
        for rows, path in sheets.items():
            _write_sheet(path, rows)
        yield _scaling(options, f"import of 50,000 rows, {kind.upper()}", _import, sheets)


def batch_edit(options: Options) -> Iterator[Row]:
    yield _scaling(options, "batch edit of 10,000 items", _edit, {1000: 1000, 10_000: 10_000})


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    "lists": lists,
    "imports": imports,
    "batch-edit": batch_edit,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
