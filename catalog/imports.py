"""How modules are found."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def importable() -> dict[str, str]:
    """The environment in which another Python process finds this code: a checkout need not be installed."""
    root = str(Path(__file__).parent.parent)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))}


@contextmanager
def without(*modules: str) -> Iterator[None]:
    """For a quick import of a library that loads whatever else it finds: these seem not to be installed.

    Those that are loaded already stay. Name none that another thread may need meanwhile.
    """
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
