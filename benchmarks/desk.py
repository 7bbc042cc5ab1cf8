"""The librarian's desk on large libraries.

A library of 1,000 items has records and no files; one of 100,000 is made by copying its rows. Each item has a
title, a date, three keywords, two collections, a change in its history, a crawled URL and a sighting. 7 in 100 wait
for review, and half are shots. For every ten items there is a video, a batch, a tombstone and a run of one of 100
crawls. Each list is requested through Django's test client, from one process for each library, in turns; times are
medians of CPU time. Imports, exports and batch edits run each in a new process, whose peak memory is read from the
system. Flat memory means that ten times the rows take at most a quarter more.
"""

import csv
import resource
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from more_itertools import consume

from benchmarks.desk_library import desk_library, title_of
from benchmarks.harness import Options, Row, main
from benchmarks.in_process import LARGE, SMALL, compared, library_process

TURNS = 10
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
    "shots of videos": f"{ITEMS}?media=video",
    "dashboard": "/admin/",
}


def _lists() -> dict[str, str]:
    from django.contrib import admin
    from django.urls import reverse

    reverse("admin:index")  # loads the admin
    return {
        str(meta.verbose_name_plural): reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
        for meta in (model._meta for model in admin.site._registry)
    }


def lists(options: Options) -> Iterator[Row]:
    homes = [desk_library(options, size) for size in (SMALL, LARGE)]
    with library_process(homes[0]) as small, library_process(homes[1]) as large:
        for name, url in (small.submit(_lists).result() | VIEWS).items():
            yield compared(f"{name}: {LARGE:,} items against {SMALL:,}", small, large, [(url, url)] * TURNS)


def _write_sheet(path: Path, rows: int) -> None:
    from openpyxl import Workbook

    def table() -> Iterator[list[str]]:
        yield ["file", "title", "creator", "date", "keywords"]
        for n in range(1, rows + 1):
            yield [
                f"{n}.jpg",
                f"{title_of(n + 1)}, plate {n}",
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


def _export(count: int) -> int:
    from catalog.sheets.exporting import as_xlsx

    consume(as_xlsx(range(1, count + 1)))
    return count


def _measured(job: Callable[[Any], int], argument: Any) -> tuple[int, float, float]:
    """The items changed, the CPU seconds and the process's peak in MB."""
    start = time.process_time()
    changed = job(argument)
    return changed, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _scaling(options: Options, measure: str, job: Callable[[Any], int], sizes: dict[int, Any]) -> Row:
    results, copy = [], options.work / "desk-copy"
    for size, argument in sizes.items():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(desk_library(options, LARGE), copy)
        with library_process(copy) as process:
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


def export(options: Options) -> Iterator[Row]:
    yield _scaling(options, "export of 100,000 items, XLSX", _export, {10_000: 10_000, LARGE: LARGE})


PARTS: dict[str, Callable[[Options], Iterable[Row]]] = {
    "lists": lists,
    "imports": imports,
    "export": export,
    "batch-edit": batch_edit,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
