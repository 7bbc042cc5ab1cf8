"""Build a SYNTHETIC library in CBIRD_HOME, for timing: `python -m benchmarks.synthetic DATA WORK SIZE`.

The first hundred items are real photographs. Every other has a copy of one's record and thumbnail, and the
descriptors that `variation` makes. Rows and segments are written in bulk. Feature rows hold no arrays, which
halves the disk needed, so these segments cannot be rebuilt from the database: run this again instead.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)
import os
import shutil
import sys
from pathlib import Path

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cbird_site.settings")
django.setup()

from django.db import connection, transaction
from django.db.models import Max, Model

from benchmarks.queries import OTHERS_UP_TO, REAL
from benchmarks.seeds import photographs, seeds
from benchmarks.variation import varied
from catalog.ingest.door import Arrival, admit
from catalog.models import (
    Change,
    Collection,
    FeedEntry,
    Item,
    ItemKeyword,
    ItemTerm,
    Original,
    Reading,
    State,
    Still,
)
from catalog.records import Record
from cbird_site.home import migrate
from features.extractors import Extractor, all_extractors
from features.models import Feature
from features.pending import raise_watermark
from search.clauses import derived_indexes
from search.indexes import files
from search.indexes.segment import Segment
from search.indexes.upkeep import LARGEST_BYTES
from search.words.models import ItemText
from search.words.upkeep import index_pending_words

WHOLE_PICTURE = {"color", "dominant_colors", "texture", "illumination", "appearance", "subwindows"}
SUBJECTS = ("dog", "horse", "ship", "bridge", "rose", "oak", "church", "mountain", "violin", "apple")
OTHER_SEEDS = 1000  # the other extractors are slow


def build(data: Path, work: Path, size: int) -> None:
    """Whatever is there already and up to date is kept."""
    migrate()
    if not Item.objects.exists():
        _add_items(photographs(data)[:REAL], size)
    lacking = [each for each in all_extractors() if not (_mark(each).exists() and files.read_chain(each))]
    for is_whole in (True, False):
        extractors = [each for each in lacking if (each.name in WHOLE_PICTURE) == is_whole]
        described = size if is_whole or size <= OTHERS_UP_TO else REAL
        real = seeds(data, work, extractors, None if is_whole else min(OTHER_SEEDS, described))
        for extractor, segment in zip(extractors, real, strict=True):
            _add_features(extractor, segment, size, described)
    raise_watermark(all_extractors())  # as the ingest would have


def _mark(extractor: Extractor) -> Path:
    return files.folder_of(extractor).parent / f"{extractor.name}-{extractor.version}.complete"


@transaction.atomic
def _add_items(paths: list[Path], size: int) -> None:
    """The word "batch7" and the collection "Batch 7" each hold one item in a hundred; "rare" is in 20 titles."""
    for number, path in enumerate(paths):
        fields = {
            "title": f"Synthetic batch{number}",
            "creator": f"Studio {number % 20}",
            "date": str(1850 + number),
        }
        record = Record(fields, {SUBJECTS[number % len(SUBJECTS)]: 1.0})
        collection = Collection.objects.create(name=f"Batch {number}")
        admit(
            Arrival(path, path.name, str(path), record=record, collection=collection, state=State.PUBLISHED)
        )
    index_pending_words()
    _repeat(Original, "id", size, id="n", sha256="printf('%064d', n)")
    _repeat(Item, "id", size, id="n", original_id="n", name="'synthetic-' || n || '.jpg'")
    _repeat(Still, "id", size, id="n", item_id="n")
    for model in (ItemText, Reading):
        _repeat(model, "item_id", size, item_id="n")
    for table in (ItemKeyword, ItemTerm, Item.collections.through, Change, FeedEntry):
        _repeat(table, "item_id", size, id="NULL", item_id="n")
    Item.objects.filter(pk__in=range(1, size, size // 20)).update(title="Synthetic and rare")


def _repeat(model: type[Model], key: str, size: int, **given: str) -> None:
    """Copy the real items' rows for each further item n. `given` has SQL for the columns that differ."""
    table, columns = model._meta.db_table, [field.column for field in model._meta.concrete_fields]
    values = ", ".join(given.get(str(column), f'"{column}"') for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE real AS SELECT * FROM {table}")
        cursor.execute(f"CREATE INDEX real_keys ON real ({key})")
        cursor.execute(
            f"""{_numbers(REAL + 1, size)} INSERT INTO {table} ("{'", "'.join(map(str, columns))}")
            SELECT {values} FROM numbers CROSS JOIN real ON {key} = (n - 1) % {REAL} + 1"""
        )
        cursor.execute("DROP TABLE real")


def _numbers(first: int, last: int) -> str:
    return (
        f"WITH RECURSIVE numbers(n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"
    )


def _add_features(extractor: Extractor, real: Segment, size: int, described: int) -> None:
    for outdated in files.folder_of(extractor).parent.glob(f"{extractor.name}-*/"):
        shutil.rmtree(outdated)
    table = Feature._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE extractor = %s", [extractor.name])
        before = Feature.objects.aggregate(last=Max("pk"))["last"] or 0
        cursor.execute(
            f"""{_numbers(1, size)} INSERT INTO {table} (id, still_id, extractor, version, arrays)
            SELECT n + %s, n, %s, %s, x'' FROM numbers""",
            [before, extractor.name, extractor.version],
        )
    indexes = [index for index in derived_indexes() if index.extractor == extractor]
    segments = -(-described * real.nbytes // len(real) // LARGEST_BYTES)
    after = 0
    for stills in np.array_split(np.arange(1, described + 1), segments):
        last = before + (size if stills[-1] == described else int(stills[-1]))
        files.write(extractor, after, last, varied(real, stills, REAL), indexes)
        after = last
    _mark(extractor).touch()


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
