"""How lists, and texts that a spreadsheet would take for formulas, are written in a cell."""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*[=+\-@]")
_ESCAPED = re.compile(r"\\([\\;|])")


def guard(text: str) -> str:
    """Text for a CSV file. An apostrophe in front keeps a spreadsheet from running it."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def join_list(texts: Iterable[str]) -> str:
    escaped = [re.sub(r"([\\;|])", r"\\\1", text) for text in texts]
    return "; ".join(escaped) + (";" if len(escaped) == 1 and "," in escaped[0] else "")


def split_list(text: str) -> list[str]:
    """The entries between semicolons, bars or line breaks or, if there is none of those, between commas."""
    separators = r";|\n" if re.search(r"[;|\n]", _ESCAPED.sub("", text)) else ","
    entries = re.findall(rf"(?:\\[\\;|]|[^{separators}])+", text)
    return [_ESCAPED.sub(r"\1", entry.strip()) for entry in entries if entry.strip()]
