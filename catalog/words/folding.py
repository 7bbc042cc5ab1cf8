"""The one spelling under which a word is indexed and searched: no case, no accents, no plural."""

import unicodedata
from functools import cache
from pathlib import Path

import regex

DATA = Path(__file__).parent / "data"
SINGULARS_FILE = DATA / "singulars.txt"
LONGEST_COMPOUND = 4  # words

# These scripts leave no space between words (or, in Korean, before a particle). Each character is then a
# token, and a word is found as a phrase of its characters.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SPACED_WORD = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]*"
UNSPACED_CHARACTER = rf"[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*"
POSSESSIVE = r"(?:['’ʼ][sS]\b)?"
_TOKEN = regex.compile(rf"({UNSPACED_CHARACTER}|{SPACED_WORD}){POSSESSIVE}", regex.V1)

# Marks that writers leave out at will: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points,
# soft hyphens and variation selectors. Indic vowel signs and Japanese voicing marks make another word.
_OPTIONAL_MARKS = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\xad\ufe00-\ufe0f]")
_UNDECOMPOSED = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ħ": "h", "ʼ": "'"}
)
_PLURAL_ENDINGS = (("sses", "ss"), ("shes", "sh"), ("ches", "ch"), ("xes", "x"), ("ies", "y"), ("s", ""))


def fold(text: str) -> str:
    """The text without case, accents, ligatures or full-width forms."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed).translate(_UNDECOMPOSED))


def words(text: str) -> list[str]:
    """The folded words of a text, plurals still in place."""
    return _TOKEN.findall(fold(text))


def tokens(text: str) -> list[str]:
    """The words of a text as the index holds them."""
    return [singular(word) for word in words(text)]


def key(text: str) -> str:
    """What two spellings of one term share: "Polar-Bears" and "polar bear" have the same key."""
    return " ".join(tokens(text))


def singular(word: str) -> str:
    """The singular of a folded word: "geese" is "goose", and "news" stays."""
    return _listed_singulars().get(word) or regular_singular(word)


def regular_singular(word: str) -> str:
    if len(word) > 3 and word[-1] == "s" and not word.endswith(("ss", "us", "is")):
        for plural, ending in _PLURAL_ENDINGS:
            if word.endswith(plural):
                return word.removesuffix(plural) + ending
    return word


@cache
def _listed_singulars() -> dict[str, str]:
    """The words for which WordNet knows better than the rule."""
    rows = (line.split() for line in SINGULARS_FILE.read_text("ascii").splitlines())
    return {row[0]: row[-1] for row in rows}
