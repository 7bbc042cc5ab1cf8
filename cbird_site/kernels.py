"""Compile the searches' kernels before a visitor has to wait for them. Numba keeps them on disk."""

import contextlib
import zlib
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from catalog.models import Item
from search.engine import parse_query, search
from search.errors import BadQuery

_BOX = [0.2, 0.2, 0.6, 0.6]
_BY_EXAMPLE: tuple[Mapping[str, object], ...] = (
    *({"type": name} for name in ("similar", "color_histogram", "color_layout", "texture", "illumination")),
    *(
        {"type": name, "box": _BOX}
        for name in ("similar", "color_layout", "texture", "illumination", "object")
    ),
    *({"type": "illumination", "method": method} for method in ("dct", "intersection")),
    {"type": "texture", "grid": 4, "box": _BOX},
    {"type": "regions", "points": [[0.3, 0.2], [0.5, 0.7]]},
    {"type": "object", "box": _BOX, "method": "three_step"},
    {"type": "copies"},
)
_PAINTED: tuple[Mapping[str, object], ...] = (
    {"type": "color_amounts", "colors": [{"color": "#3366cc", "share": 0.5}]},
    {"type": "color_layout", "grid": 2, "cells": [{"row": 0, "column": 0, "color": "#3366cc"}]},
    {"type": "texture", "grid": 2, "cells": [{"row": 0, "column": 0, "density": 0.5}]},
)


def compile_searches() -> None:
    """Once for each installed version of the code, by searching for one of the library's own pictures."""
    sources = (Path(__file__).parent.parent / "features" / "vision").rglob("*.py")
    version = zlib.crc32(repr(sorted((path, path.stat().st_mtime) for path in sources)).encode())
    done = user_cache_path("cbird") / f"kernels-{version:08x}"
    if done.exists() or not (item := Item.objects.filter(stills__features__isnull=False).last()):
        return
    # Another process may be at it. With nowhere to note it, the first search of each kind compiles.
    with contextlib.suppress(OSError), FileLock(done.with_suffix(".lock"), blocking=False):
        for clause in (*_PAINTED, *({**each, "item": item.pk} for each in _BY_EXAMPLE)):
            with contextlib.suppress(BadQuery):
                search(parse_query(clause), unpublished=True)
        done.touch()
