"""What the `semantic` extra's networks see: a picture's meaning (SigLIP 2), its look and its parts (DINOv2).

All of these functions raise `features.learned.client.Unavailable` if the networks cannot be had.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from features.extractors.base import Arrays, Extractor
from features.learned.client import ask
from features.vision.learned.inputs import for_dino, for_siglip
from features.vision.learned.meaning import hubness
from features.vision.learned.parts import parts_of
from features.vision.learned.vectors import to_codes
from features.vision.picture import Picture


def describe(picture: Picture) -> Arrays:
    return arrays_from(_ask_one("meanings", for_siglip(picture)), *tokens_of(picture))


def describe_batch(pictures: Sequence[Picture]) -> list[Arrays]:
    """Likewise for one or more pictures, behind any search that needs the networks."""
    meanings = ask("meanings", [for_siglip(each) for each in pictures], background=True)
    tokens = ask("tokens", [for_dino(each) for each in pictures], background=True)
    return [arrays_from(meaning, *each) for meaning, each in zip(meanings, tokens, strict=True)]


def tokens_of(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """An example's look, and all its patches, which are too many to store."""
    return _ask_one("tokens", for_dino(picture))


def arrays_from(meaning: np.ndarray, look: np.ndarray, patches: np.ndarray) -> Arrays:
    parts, part_map = parts_of(patches)
    return {
        "meaning": to_codes(meaning)[None],
        "hubness": hubness(meaning[None]).astype(np.float32),
        "look": to_codes(look)[None],
        "parts": to_codes(parts)[None],
        "part_map": part_map[None],
    }


def _ask_one(method: str, pixels: np.ndarray) -> Any:
    return _remembered(method, pixels.tobytes(), pixels.shape)


@lru_cache(16)  # later pages, facets and refinements bring the same example again
def _remembered(method: str, pixels: bytes, shape: tuple[int, ...]) -> Any:
    return ask(method, [np.frombuffer(pixels, np.uint8).reshape(shape)])[0]


# The version also stands for the networks' weights and the reference phrases.
EXTRACTOR = Extractor("learned", 1, describe)
