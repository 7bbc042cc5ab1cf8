"""Compile the searches' kernels before a visitor has to wait for them. Numba keeps them on disk."""

import contextlib
import zlib
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_cache_path

from catalog.models import Item
from search.engine import parse_query, search
from search.errors import BadQuery

_BY_EXAMPLE: tuple[Mapping[str, object], ...] = (
    *({"type": name} for name in ("similar", "color_histogram", "color_layout", "texture", "illumination")),
    {"type": "similar", "box": [0.2, 0.2, 0.6, 0.6]},
    {"type": "regions", "points": [[0.3, 0.2], [0.5, 0.7]]},
    {"type": "object", "box": [0.2, 0.2, 0.6, 0.6]},
    {"type": "object", "box": [0.2, 0.2, 0.6, 0.6], "method": "three_step"},
    {"type": "copies"},
)


def compile_searches() -> None:
    """Once for each installed version of the code, by searching for one of the library's own pictures."""
    sources = (Path(__file__).parent.parent / "features" / "vision").rglob("*.py")
    version = zlib.crc32(repr(sorted((path, path.stat().st_mtime) for path in sources)).encode())
    done = user_cache_path("cbird") / f"kernels-{version:08x}"
    if done.exists() or not (item := Item.objects.filter(stills__features__isnull=False).last()):
        return
    with contextlib.suppress(OSError):  # with nowhere to note it, the first search of each kind compiles
        done.parent.mkdir(parents=True, exist_ok=True)
        done.touch(exist_ok=False)
        for clause in _BY_EXAMPLE:
            with contextlib.suppress(BadQuery):
                search(parse_query({**clause, "item": item.pk}), unpublished=True)
