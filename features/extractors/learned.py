"""What the `semantic` extra's networks see: a picture's meaning (SigLIP 2), its look and its parts (DINOv2)."""

from collections.abc import Sequence

import numpy as np

from features.extractors.base import Arrays, Extractor
from features.learned.client import ask
from features.vision.learned.inputs import for_dino, for_siglip
from features.vision.learned.meaning import hubness
from features.vision.learned.parts import parts_of
from features.vision.learned.vectors import to_codes
from features.vision.picture import Picture


def describe_many(pictures: Sequence[Picture], background: bool = False) -> list[Arrays]:
    """Raises Unavailable."""
    if not pictures:
        return []
    meanings = ask("meanings", [for_siglip(each) for each in pictures], background)
    tokens = ask("tokens", [for_dino(each) for each in pictures], background)
    described = []
    for meaning, hub, (look, patches) in zip(meanings, hubness(meanings), tokens, strict=True):
        parts, part_map = parts_of(patches)
        described.append(
            {
                "meaning": to_codes(meaning)[None],
                "hubness": np.array([hub], np.float32),
                "look": to_codes(look)[None],
                "parts": to_codes(parts)[None],
                "part_map": part_map[None],
            }
        )
    return described


def describe(picture: Picture) -> Arrays:
    return describe_many([picture])[0]


def tokens_of(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """An example's look, and all its patches, which are too many to store."""
    return ask("tokens", [for_dino(picture)])[0]


# The version also stands for the networks' weights and the reference phrases.
EXTRACTOR = Extractor("learned", 1, describe)
