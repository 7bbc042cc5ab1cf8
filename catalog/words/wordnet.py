"""WordNet 3.0 behind NLTK's reader, as plain values that any thread may keep."""

import io
import math
import threading
import warnings
import zipfile
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TextIO

from catalog.imports import without
from catalog.words.folding import DATA

# NLTK would load these for its classifiers and statistics, which takes most of its import's time.
with without("scipy.stats", "sklearn"):
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

ARCHIVE = DATA / "wordnet.zip"
NOUN, VERB, ADJECTIVE, ADVERB = "n", "v", "a", "r"
PARTS_OF_SPEECH = {NOUN: "noun", VERB: "verb", ADJECTIVE: "adj", ADVERB: "adv"}
_PART_IN_SENSE_KEY = {"1": NOUN, "2": VERB, "3": ADJECTIVE, "4": ADVERB, "5": ADJECTIVE}
NOUN_SYNSETS = 82_115


@dataclass(frozen=True)
class Synset:
    """One meaning of a noun. Other synsets are named by their offset in WordNet's data file."""

    offset: int
    name: str  # such as "crane.n.05"
    category: str  # the lexicographer's file, such as "animal"
    definition: str
    lemmas: tuple[str, ...]  # as written, with spaces
    uses: tuple[int, ...]  # how often each lemma had this meaning in WordNet's tagged texts
    hypernyms: tuple[int, ...]
    related: tuple[int, ...]  # its topics, wholes, parts and kinds
    is_instance: bool  # one named person, place or thing


class _LemmaIndex(dict[str, dict[str, list[int]]]):
    """NLTK's map from lemma to offsets, filled on demand: parsing all of it takes a second and 60 MB."""

    def __init__(self, lines: dict[str, dict[str, str]]) -> None:
        self.lines = lines

    def __contains__(self, lemma: object) -> bool:
        return any(lemma in lines for lines in self.lines.values())

    def __missing__(self, lemma: str) -> dict[str, list[int]]:
        entries = {part: lines[lemma].split() for part, lines in self.lines.items() if lemma in lines}
        return {part: [int(n) for n in fields[-int(fields[1]) :]] for part, fields in entries.items()}


class _Reader(WordNetCorpusReader):
    def __init__(self, archive: Path) -> None:
        self.archive = archive
        nltk.data.path.append(str(archive.parent))  # NLTK reads only from folders that are on this list
        with warnings.catch_warnings(action="ignore"):  # that there is no multilingual WordNet
            super().__init__(str(archive.parent), None)

    def open(self, file: str) -> TextIO:
        with zipfile.ZipFile(self.archive) as archive:
            return io.TextIOWrapper(io.BytesIO(archive.read(file)), "ascii")

    def map_wn(self, version: str = "wordnet") -> None:
        """NLTK would look for a downloaded WordNet here, to map this one onto it."""

    def _load_lemma_pos_offset_map(self) -> None:
        self.lines = {
            part: dict(line.split(" ", 1) for line in self.open(f"index.{name}") if line[0] != " ")
            for part, name in PARTS_OF_SPEECH.items()
        }
        self._lemma_pos_offset_map = _LemmaIndex(self.lines)


class WordNet:
    """Lemmas are given in lower case, with underscores for spaces."""

    def __init__(self, archive: Path) -> None:
        self._reader = _Reader(archive)
        self._lock = threading.Lock()  # the reader seeks in one shared file
        self._sense_uses: dict[str, int] = {}
        self._lemma_uses: Counter[tuple[str, str]] = Counter()
        for line in self._reader.open("cntlist.rev"):
            sense_key, _, count = line.split()
            lemma, _, sense = sense_key.partition("%")
            self._sense_uses[sense_key] = int(count)
            self._lemma_uses[lemma, _PART_IN_SENSE_KEY[sense[0]]] += int(count)
        self.synset = lru_cache(maxsize=None)(self._read_synset)

    def has(self, lemma: str, part: str = NOUN) -> bool:
        return lemma in self._reader.lines[part]

    def lemmas(self, part: str) -> list[str]:
        return list(self._reader.lines[part])

    def uses(self, lemma: str, part: str = NOUN) -> int:
        return self._lemma_uses[lemma, part]

    def base_forms(self, word: str, part: str) -> list[str]:
        """The lemmas that the word may be a form of, itself included."""
        return self._reader._morphy(word, part)

    def irregular_plurals(self) -> dict[str, list[str]]:
        return self._reader._exception_map[NOUN]

    def synsets(self, lemma: str) -> list[Synset]:
        """The meanings of a noun, in WordNet's order."""
        return [self.synset(offset) for offset in self._reader._lemma_pos_offset_map[lemma].get(NOUN, [])]

    def named(self, name: str) -> Synset:
        lemma, _, number = name.rsplit(".", 2)
        return self.synsets(lemma)[int(number) - 1]

    def rarity(self, word: str) -> float:
        """From 0 for a word that every definition uses to 1 for one that hardly any does."""
        return 1 - math.log(self._definitions_using.get(word, 1)) / math.log(NOUN_SYNSETS)

    @cached_property
    def given_names(self) -> frozenset[str]:
        return frozenset(self._reader.open("given-names").read().split())

    @cached_property
    def _definitions_using(self) -> dict[str, int]:
        return {word: int(count) for word, count in map(str.split, self._reader.open("definition-words"))}

    def _read_synset(self, offset: int) -> Synset:
        with self._lock:
            synset = self._reader.synset_from_pos_and_offset(NOUN, offset)
            self._reader._synset_offset_cache.clear()  # the much smaller Synset is kept instead

        def pointers(*symbols: str) -> tuple[int, ...]:
            # NLTK's own methods would parse every synset pointed to: 400 for "person".
            return tuple(to for s in symbols for part, to in sorted(synset._pointers[s]) if part == NOUN)

        return Synset(
            offset=offset,
            name=synset.name(),
            category=synset.lexname().removeprefix("noun."),
            definition=synset.definition(),
            lemmas=tuple(name.replace("_", " ") for name in synset.lemma_names()),
            uses=tuple(self._sense_uses.get(lemma.key(), 0) for lemma in synset.lemmas()),
            hypernyms=pointers("@", "@i"),
            related=pointers(";c", "#p", "%p", "~"),
            is_instance=bool(pointers("@i")),
        )


@cache
def wordnet() -> WordNet:
    return WordNet(ARCHIVE)
