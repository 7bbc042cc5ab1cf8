"""The contract that every extractor follows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from features.vision.picture import Picture

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Pooling:
    """How an extractor gathers its features over all the frames of a shot (section 5.1).

    `measure` is given every frame, reduced to at most `side` pixels, so it must be quick. Its arrays are
    averaged element by element, and `finish` turns the float32 averages into what `describe` would return.
    """

    side: int
    measure: Callable[["Picture"], Arrays]
    finish: Callable[[Arrays], Arrays] = lambda averages: averages


@dataclass(frozen=True)
class Extractor:
    """A named function from a picture to arrays. It describes stored items and examples alike.

    Each array's first axis counts rows (one for a whole-picture vector, many for keypoints, perhaps none);
    its other axes and its type are the same for every picture, so that an index can stack them.
    Raise `version` whenever the arrays change: the library then describes every item again.
    With `pooling`, a shot's first still stands for all its frames; without, each key frame for itself.
    """

    name: str
    version: int
    describe: Callable[["Picture"], Arrays]
    pooling: Pooling | None = None
