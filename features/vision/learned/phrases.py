"""The reference phrases: a few thousand things that people might say of a picture, as SigLIP's vectors.

`python -m features.vision.learned.phrases` makes them again from data/phrases.toml, in a few minutes.
"""

import random
import re
import tomllib
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from features.vision.learned.vectors import to_codes, unit

DATA = Path(__file__).with_name("data")
SAID_ALONE = ("animal", "vehicle", "structure", "thing", "scenery", "genre")


class Landmarks(NamedTuple):
    """The mean directions of the phrases that are said alone, and of random letters."""

    word: np.ndarray
    nonsense: np.ndarray


@cache
def reference_phrases() -> np.ndarray:
    """Their codes, as (phrases, 768)."""
    return np.load(DATA / "phrases.npy", mmap_mode="r")


@cache
def landmarks() -> Landmarks:
    return Landmarks(*np.load(DATA / "landmarks.npy"))


def phrases() -> list[str]:
    (patterns, lists), chance = _grammar(), random.Random(0)

    def filled(pattern: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: filled(chance.choice(lists[slot[1]])), pattern)

    drawn = [filled(pattern) for pattern, count in patterns.items() for _ in range(count)]
    return [re.sub(r"\ba (?=[aeio]|um)", "an ", phrase) for phrase in drawn] + _words()


def _words() -> list[str]:
    _, lists = _grammar()
    return [f"{entry}." for name in SAID_ALONE for entry in lists[name]]


def _nonsense() -> list[str]:
    chance = random.Random(0)
    return ["".join(chance.choices(ascii_lowercase, k=chance.randint(3, 9))) for _ in range(100)]


def _grammar() -> tuple[dict[str, int], dict[str, list[str]]]:
    grammar = tomllib.loads((DATA / "phrases.toml").read_text())
    lists = {name: [entry.strip() for entry in text.split(",")] for name, text in grammar["lists"].items()}
    return grammar["patterns"], lists


if __name__ == "__main__":
    from features.vision.learned.networks import DINO, SIGLIP, Networks

    read = Networks(SIGLIP, DINO).texts
    np.save(DATA / "landmarks.npy", [unit(unit(read(each)).mean(axis=0)) for each in (_words(), _nonsense())])
    np.save(DATA / "phrases.npy", to_codes(read(phrases())))
