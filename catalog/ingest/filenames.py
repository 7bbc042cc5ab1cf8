"""What a file's name says, if a person chose it."""

import re
from pathlib import PurePath

from catalog.records import Record

NAME_WEIGHT = 0.6

_MACHINE_WORDS = re.compile(
    r"(_?dsc[fn]?|dcim|dji|gopr|gx|img|image|imgp|mvi|pict?|picture|photo|pxl|sam|scan|vid|video|mov|wa|mp"
    r"|screen|screenshot|shot|whatsapp|untitled|file|frame|copy|final|edit(ed)?|at|am|pm|jpe?g|png|tiff?)\d*",
    re.I,
)
_DAY = re.compile(
    r"(?<![0-9a-z])((?:18|19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?![0-9a-z])", re.I
)
_BREAK = re.compile(r"[\s_.+-]+|(?<=[a-z]{3})(?=[A-Z][a-z]{2})")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)


def record_from_name(name: str) -> Record:
    """A name like red_barn-in_winter.jpg gives a title and keywords; IMG_20190504_1201.jpg gives only a date."""
    stem = _UUID.sub(" ", PurePath(name).stem)
    day = _DAY.search(stem)
    fields = {"date": "-".join(day.group(1, 3, 4))} if day else {}
    parts = [part for part in _BREAK.split(_DAY.sub(" ", stem)) if part]
    words = [word for part in parts if (word := _word(part))]
    if not words:
        return Record(fields)
    title = " ".join(parts)
    from catalog.words.extraction import weighted_keywords  # loads NLTK, which a camera's names never need

    keywords = weighted_keywords([(" ".join(words), NAME_WEIGHT)])
    return Record({**fields, "title": title[0].upper() + title[1:]}, keywords)


def _word(part: str) -> str:
    """The word in a part of a name ("sunset2"), or nothing for a counter, a camera's prefix or a hash."""
    found = re.fullmatch(r"\W*([^\d_]+?)\d{0,4}\W*", part)
    if not found or _MACHINE_WORDS.fullmatch(found[1]) or not any(map(str.isalpha, found[1])):
        return ""
    word = found[1]
    looks_hexadecimal = re.fullmatch(r"[a-f]+\d+", part, re.I)
    return "" if word.isascii() and (len(word) < 3 or looks_hexadecimal) else word
