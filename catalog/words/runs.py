"""Cuts a text into runs: stretches of words that no punctuation interrupts."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from catalog.words import folding

_WORD = regex.compile(
    rf"(?P<word>(?:{folding.UNSPACED_CHARACTER})+"
    rf"|{folding.SPACED_WORD}(?:['’](?![sS]\b){folding.SPACED_WORD})*){folding.POSSESSIVE}(?P<gap>[ \xa0-]*)",
    regex.V1,
)


@dataclass(frozen=True)
class Word:
    written: str
    folded: str
    tail: str  # a possessive ending, and the space or hyphen before the next word
    mark: str  # the punctuation before it

    @property
    def is_capitalized(self) -> bool:
        return self.written[0].isupper()


def runs(text: str, goes_on: Callable[[list[Word], Word], bool]) -> Iterator[list[Word]]:
    """`goes_on` tells whether a word belongs to the run in spite of the mark before it."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("_", " ").replace("\xad", "").split())
    run: list[Word] = []
    end = 0
    for match in _WORD.finditer(text):
        tail = text[match.end("word") : match.end()].replace("’", "'") or " "
        word = Word(
            match["word"], folding.fold(match["word"]).replace("’", "'"), tail, text[end : match.start()]
        )
        if run and word.mark and not goes_on(run, word):
            yield run
            run = []
        run.append(word)
        end = match.end()
    yield run
