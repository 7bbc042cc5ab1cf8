"""Telling a thumbnail or a sharing picture from the picture that it repeats, where their URLs do not."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage
from PIL import Image, ImageOps

from catalog.images.decoding import decode, open_image
from catalog.images.names import rendition_name

_SIDE = 24
_TOLERANCE = 0.15
"""The mean difference that is allowed, as a share of the picture's own contrast."""


@dataclass(frozen=True)
class Rival:
    """A picture that the library holds from the page that a preview stands for."""

    original_id: int
    still_key: str
    width: int
    height: int


@dataclass(frozen=True)
class Comparison:
    resource_id: int
    path: Path
    rivals: list[Rival]


def larger_version(comparison: Comparison) -> int | None:
    """The original that shows the same, whole or cropped about its middle, in at least as many pixels."""
    with open_image(comparison.path) as image:
        preview = decode(image)
    sketch = np.asarray(preview.rgb.resize((_SIDE, _SIDE), Image.Resampling.BOX), float)
    contrast = sketch.std(axis=(0, 1)).mean()
    for rival in comparison.rivals:
        if rival.width < preview.width or rival.height < preview.height:
            continue
        with (
            default_storage.open(rendition_name(rival.still_key, "thumbnail")) as file,
            Image.open(file) as held,
        ):
            for view in (held, ImageOps.fit(held, preview.rgb.size)):
                other = np.asarray(view.resize((_SIDE, _SIDE), Image.Resampling.BOX), float)
                if np.abs(sketch - other).mean() <= _TOLERANCE * contrast + 1:
                    return rival.original_id
    return None
