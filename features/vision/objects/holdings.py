"""What a search needs of the stored pictures, which it knows by number."""

from typing import Protocol

import numpy as np

from features.vision.objects.inverted_file import InvertedFile


class Holdings(Protocol):
    allowed: np.ndarray  # a bool for each picture

    @property
    def index(self) -> InvertedFile: ...

    @property
    def fingerprints(self) -> np.ndarray: ...

    def arrays(self, picture: int) -> dict[str, np.ndarray]:
        """What the extractor stored for a picture."""

    def nearness(self, color: np.ndarray, reach: float) -> np.ndarray:
        """See `ColorTree.nearness`."""
