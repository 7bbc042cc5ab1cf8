"""Each stated limit, from both sides, in a process whose memory and CPU time are capped."""

import os
import resource
import struct
import zlib

import psutil
import pytest
from django.conf import settings
from django.core.management import CommandError
from PIL import Image

from catalog.images.decoding import MAX_PIXELS
from catalog.ingest.content import MAX_PICTURE_BYTES
from catalog.models import Failure, Item
from search.engine import MAX_CLAUSES, MAX_DEPTH, MAX_EXAMPLES, MAX_LIMIT
from search.uploads import EXAMPLE_PIXELS
from search.words.query import MAX_NESTING, MAX_OPEN_BRACKETS, MAX_TOKENS
from tests.faults.harm import assert_whole, forked, ingest
from tests.library import as_base64, encoded, plain, sample

SCAN = (14_200, 10_600)  # 150 megapixels
CAT = {"type": "keywords", "text": "cat"}


def capped(function, megabytes, seconds=60):
    """It may take that much more address space than it starts with, and so may each process that it forks."""

    def run():
        memory = psutil.Process().memory_info().vms + megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        function()

    assert forked(run) == 0


def png_of_zeros(width, height):
    """A sound file of one bit a pixel, made without holding its pixels."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    rows = zlib.compress(bytes((1 + -(-width // 8)) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def nested(depth):
    return CAT if depth == 1 else {"type": "all", "clauses": [nested(depth - 1)]}


def of_any(clause, count):
    return {"type": "any", "clauses": [clause] * count}


def like(picture):
    return {"type": "color_histogram", "image": as_base64(picture)}


def words(text):
    return {"type": "keywords", "text": text}


def alternating(depth):
    return "cat" if depth == 0 else f"cat{depth} {'OR' if depth % 2 else 'AND'} ({alternating(depth - 1)})"


def test_a_scan_of_150_megapixels_is_ingested(warm, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    scan = Image.fromarray(sample("coffee.png")).resize(SCAN, Image.Resampling.NEAREST)
    scan.save(scans / "scan.tif", compression="tiff_adobe_deflate")
    scan.save(scans / "scan.png", compress_level=1)
    scan.save(scans / "scan.jpg")
    del scan
    capped(lambda: ingest(scans), megabytes=1500)
    assert list(Item.objects.values_list("width", "height")) == [SCAN] * 3
    assert_whole(scans)


def test_files_at_the_limit_are_ingested(warm, tmp_path):
    (tmp_path / "largest.png").write_bytes(png_of_zeros(25_000, MAX_PIXELS // 25_000))
    capped(lambda: ingest(tmp_path / "largest.png"), megabytes=2000)
    assert Item.objects.get().width == 25_000


def test_files_past_a_limit_are_refused_undecoded(warm, tmp_path):
    (files := tmp_path / "files").mkdir()
    (files / "pixels.png").write_bytes(png_of_zeros(25_001, MAX_PIXELS // 25_000))
    (files / "bytes.png").write_bytes(encoded(plain("red")))
    os.truncate(files / "bytes.png", MAX_PICTURE_BYTES + 1)

    def refused():
        with pytest.raises(CommandError):
            ingest(files)

    capped(refused, megabytes=450, seconds=5)
    assert list(Failure.objects.order_by("location").values_list("cause", flat=True)) == [
        "it is too large: the limit for a picture is 4 GB",
        "it is too large: 25,001 × 20,000 pixels, and the limit is 500 megapixels",
    ]


def test_queries_at_each_limit_are_answered_and_those_past_it_refused(warm, library):
    item = library.add(sample("chelsea.png", 100), title="A cat")
    library.index()
    small, by_item = encoded(plain("red")), {"type": "color_histogram", "item": item.pk}
    limits = {
        "nested at most 16": (nested, MAX_DEPTH),
        "at most 100 clauses": (lambda count: of_any(CAT, count - 1), MAX_CLAUSES),
        "at most 16 examples": (lambda count: of_any(by_item, count), MAX_EXAMPLES),
        "at most 300 words": (
            lambda count: words(" OR ".join((["animal", "thing"] * count)[:count])),
            MAX_TOKENS,
        ),
        "nested at most 12": (lambda depth: words(alternating(depth)), MAX_NESTING),
        "100": (lambda count: words("(" * count + "cat"), MAX_OPEN_BRACKETS),
        "over 30 MB": (lambda size: like(small.ljust(size, b"\0")), settings.CBIRD_EXAMPLE_BYTES),
        "limit is 64 megapixels": (lambda width: like(png_of_zeros(width, 8000)), EXAMPLE_PIXELS // 8000),
    }
    library.search({"type": "any", "clauses": [like(small), CAT]})  # loads what searches need

    def ask():
        for cause, (query, limit) in limits.items():
            library.search(query(limit))
            assert cause in library.refusal(query(limit + 1))[1]
        assert library.search(CAT, limit=MAX_LIMIT)
        assert library.refusal(CAT, limit=MAX_LIMIT + 1)[0] == "limit"
        for body, status in (("[" * 10**6, 400), (" " * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1), 413)):
            assert library.client.post("/api/v1/search/", body, "application/json").status_code == status
        assert "at most 100 clauses" in library.refusal(of_any({}, 10**6))[1]

    capped(ask, megabytes=600)
