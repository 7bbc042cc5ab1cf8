"""A description of an item, from wherever it came: the file itself, its name, a spreadsheet or a web page."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from catalog import rights

# Dublin Core's fifteenth element, the subject, is the item's keywords.
DUBLIN_CORE = (
    "title",
    "creator",
    "date",
    "description",
    "contributor",
    "publisher",
    "type",
    "format",
    "identifier",
    "source",
    "language",
    "relation",
    "coverage",
    "rights",
)
FIELDS = (*DUBLIN_CORE, "source_url", "page_url")
# It fits a cell of an Excel sheet.
FIELD_LENGTH = 32_000

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def clean_text(text: str) -> str:
    """Text that a database, a page and a terminal can all hold: composed, with no control characters."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text[:FIELD_LENGTH])).strip()


def clean_name(text: str) -> str:
    return " ".join(clean_text(text).split())


def web_link(text: str) -> str:
    """The text if it is an http or https address, and else nothing: a javascript: URL must not become a link."""
    # Django's URLValidator would refuse the hosts of an intranet, which a crawl may have recorded.
    return text if re.match("https?://.", text, re.IGNORECASE) else ""


def clean_field(name: str, text: str) -> str:
    """A field's text as it is stored."""
    text = clean_text(text)
    return rights.canonical(text) if name == "rights" else text


@dataclass(frozen=True)
class Record:
    """`fields` maps names in FIELDS to text; `keywords` maps each keyword to a weight from 0 to 1."""

    fields: Mapping[str, str] = field(default_factory=dict)
    keywords: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        fields = {name: text for name, raw in self.fields.items() if (text := clean_field(name, raw))}
        keywords = {text: weight for raw, weight in self.keywords.items() if (text := clean_text(raw))}
        object.__setattr__(self, "fields", fields)
        object.__setattr__(self, "keywords", keywords)

    def over(self, other: "Record") -> "Record":
        """This record, with its gaps filled from another, and the keywords of both."""
        return Record({**other.fields, **self.fields}, {**other.keywords, **self.keywords})
