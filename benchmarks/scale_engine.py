# ruff: noqa: E402 (the engine can be imported only once Django is set up)
"""Time the engine on the synthetic library in CBIRD_HOME, beside exact scans, and print rows as JSON."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple
from typing import Any

import django
import faiss
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cbird_site.settings")
django.setup()

from benchmarks.harness import Row
from benchmarks.queries import COMBINED, WHOLE_PICTURE, Query, in_batch
from features.extractors import appearance, color, illumination, texture
from features.vision.edge_layout import grid_cells
from search.engine import parse_query, search
from search.library import Scope, current_library

APPROXIMATED = (
    "`all` of two painted grids",
    "`similar` with a box",
    "`any` of two `similar`",
    "`similar` and `not` a color",
)
QUERIES = 30
WARMING = 10
FILTERS = 4
CHUNK = 2048  # rows that NumPy takes at once, so that its temporary arrays stay in the cache


def main(size: int) -> Iterator[Row]:
    current_library()
    filters = [parse_query({"type": "filter", "collection": f"Batch {number}"}) for number in range(FILTERS)]
    taken = statistics.median(_timed(search, clause)[1] for clause in filters)
    yield Row(f"a filter that keeps 1%, first use, engine, {size:,}", "", "", f"{1000 * taken:.1f} ms")
    for name, make in WHOLE_PICTURE.items():
        rng = np.random.default_rng(0)
        for _ in range(WARMING):
            search(parse_query(make(rng, size)))
        queries = [make(rng, size) for _ in range(QUERIES)]
        plain, flat = _scan_seconds(queries[0])
        filtered = [in_batch(query, number % FILTERS) for number, query in enumerate(queries)]
        for label, asked in {name: queries, f"{name}, filter keeps 1%": filtered}.items():
            taken, exact, recall = _compared(asked)
            scans = f"NumPy {1000 * plain:.0f} ms, FAISS {1000 * flat:.0f} ms, own scan {1000 * exact:.0f} ms"
            ratios = f"{plain / taken:.0f}× NumPy, {flat / taken:.1f}× FAISS"
            measured = f"{1000 * taken:.1f} ms; {ratios}; recall {recall:.3f}"
            met = plain >= 10 * taken and recall >= 0.95
            yield Row(f"{label}, engine, {size:,}", scans, "10× NumPy, recall 0.95", measured, met)
    for name in APPROXIMATED:
        rng = np.random.default_rng(0)
        taken, exact, recall = _compared([COMBINED[name](rng, size) for _ in range(QUERIES)])
        measured = f"{1000 * taken:.1f} ms, recall {recall:.3f}"
        yield Row(f"{name}, engine, {size:,}", f"own scan {1000 * exact:.0f} ms", "", measured)


def _compared(queries: list[Query]) -> tuple[float, float, float]:
    """The median seconds of the engine and of its exact scan, and recall@20. A tie with the 20th is a hit."""
    scope, times, exact_times, recalls = Scope.of(current_library()), [], [], []
    for query in queries:
        clause = parse_query(query)
        answer, taken = _timed(search, clause)
        exact, exact_taken = _timed(clause.run, scope)
        found = exact.scores[exact.items.searchsorted([result.item.pk for result in answer.results])]
        recalls.append(np.count_nonzero(found >= exact.scores[exact.ranked(20)[-1]]) / 20)
        times.append(taken)
        exact_times.append(exact_taken)
    return statistics.median(times), statistics.median(exact_times), statistics.fmean(recalls)


def _scan_seconds(query: Query) -> tuple[float, float]:
    """To scan the values that a query compares: by NumPy, and by FAISS's exact search of them as float32."""

    def l1(rows: np.ndarray) -> list[np.ndarray]:
        model = rows[0].astype(np.result_type(rows, np.int16))
        return [
            np.abs(rows[start : start + CHUNK] - model).sum(axis=1) for start in range(0, len(rows), CHUNK)
        ]

    plain = by_faiss = 0.0
    for rows in _compared_values(query):
        flat = np.array(rows).reshape(len(rows), -1)
        floats = flat.astype(np.float32)
        plain += _timed(l1, flat)[1]
        by_faiss += _timed(faiss.knn, floats[:1], floats, 20)[1]
    return plain, by_faiss


def _compared_values(query: Query) -> Iterator[np.ndarray]:
    method = {"dct": "dct", "intersection": "chromaticity"}.get(query.get("method", ""), "ratios")
    extractor, names = {
        "similar": (appearance, ["appearance", "outline"]),
        "color_histogram": (color, ["histogram"]),
        "color_amounts": (color, ["histogram"]),
        "color_layout": (color, ["layout"]),
        "texture": (texture, ["edges"]) if "grid" in query else (appearance, ["surface"]),
        "illumination": (illumination, [method]),
    }[query["type"]]
    for segment in current_library().table(extractor.EXTRACTOR).segments:
        for name in names:
            yield grid_cells(segment.arrays[name], query["grid"]) if name == "edges" else segment.arrays[name]


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


if __name__ == "__main__":
    for row in main(int(sys.argv[1])):
        print(json.dumps(astuple(row)), flush=True)
