"""The reference phrases: a few thousand things that people might say of a picture, as SigLIP's vectors.

`python -m features.vision.learned.phrases` makes them again from data/phrases.toml, in a few minutes.
"""

import random
import re
import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from features.vision.learned.vectors import to_codes

DATA = Path(__file__).with_name("data")
SAID_ALONE = ("animal", "vehicle", "structure", "thing", "scenery", "genre")


@cache
def reference_phrases() -> np.ndarray:
    """Their codes, as (phrases, 768)."""
    return np.load(DATA / "phrases.npy", mmap_mode="r")


def phrases() -> list[str]:
    grammar = tomllib.loads((DATA / "phrases.toml").read_text())
    lists = {name: [entry.strip() for entry in text.split(",")] for name, text in grammar["lists"].items()}
    chance = random.Random(0)

    def filled(pattern: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: filled(chance.choice(lists[slot[1]])), pattern)

    drawn = [filled(pattern) for pattern, count in grammar["patterns"].items() for _ in range(count)]
    alone = [f"{entry}." for name in SAID_ALONE for entry in lists[name]]
    return [re.sub(r"\ba (?=[aeio]|um)", "an ", phrase) for phrase in drawn] + alone


if __name__ == "__main__":
    from features.vision.learned.networks import DINO, SIGLIP, Networks

    np.save(DATA / "phrases.npy", to_codes(Networks(SIGLIP, DINO).texts(phrases())))
