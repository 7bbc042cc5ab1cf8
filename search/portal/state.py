"""A visitor's search, which lives wholly in its URL.

`q` holds the words, `s` the chips (packed, since a painted grid is long) and `sort` the order. `clause` adds one
more chip as plain JSON, or replaces the chip numbered `edit`; that is how tools and simple links start a search.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.utils.translation import gettext as _

from search.errors import BadQuery
from search.sorting import Sort

MAX_CHIPS = 12
MAX_PACKED_BYTES = 200_000
MAX_NESTING = 100
SEARCH_PATH = "/search/"


@dataclass(frozen=True)
class Chip:
    """One condition. `alternative` joins it to the one before by OR, which binds tighter than AND."""

    clause: dict[str, Any]
    weight: float = 1
    negated: bool = False
    alternative: bool = False

    def query(self) -> dict[str, Any]:
        clause = {"type": "not", "clause": self.clause} if self.negated else self.clause
        return clause if self.weight == 1 else {**clause, "weight": self.weight}


@dataclass(frozen=True)
class SearchState:
    words: str = ""
    chips: tuple[Chip, ...] = ()
    sort: str = Sort.RELEVANCE

    @classmethod
    def parse(cls, parameters: Mapping[str, Any]) -> "SearchState":
        """Raises BadQuery if the URL is mangled. Whether its clauses make sense is for the engine to say."""
        try:
            chips = _unpack(parameters["s"]) if parameters.get("s") else []
            if parameters.get("clause"):
                clause, edit = dict(json.loads(parameters["clause"])), parameters.get("edit")
                if edit:
                    chips[int(edit)] = replace(chips[int(edit)], clause=clause)
                elif Chip(clause) not in chips:
                    chips.append(Chip(clause))
            _check_nesting([chip.clause for chip in chips])
        except (ValueError, TypeError, IndexError, RecursionError, OverflowError, zlib.error):
            raise BadQuery(
                "query", _("This link is damaged, perhaps cut short when it was copied.")
            ) from None
        if len(chips) > MAX_CHIPS:
            raise BadQuery("query", _("A search may have at most %d conditions.") % MAX_CHIPS)
        sort = parameters["sort"] if parameters.get("sort") in Sort.values else Sort.RELEVANCE
        return cls(" ".join(parameters.get("q", "").replace("\0", "").split()), tuple(chips), sort)

    def query(self) -> dict[str, Any]:
        """The clause tree that this search stands for."""
        groups = [[words_clause(self.words)]] if self.words else []
        for chip in self.chips:
            if not (chip.alternative and groups):
                groups.append([])
            groups[-1].append(chip.query())
        clauses = [group[0] if len(group) == 1 else {"type": "any", "clauses": group} for group in groups]
        if not clauses:
            return {"type": "filter"}
        return clauses[0] if len(clauses) == 1 else {"type": "all", "clauses": clauses}

    @property
    def packed(self) -> str:
        rows = [[chip.clause, chip.weight, int(chip.negated), int(chip.alternative)] for chip in self.chips]
        return urlsafe_base64_encode(zlib.compress(_compact(rows).encode())) if rows else ""

    def parameters(self, **more: Any) -> str:
        given = {"q": self.words, "s": self.packed, "sort": self.sort != Sort.RELEVANCE and self.sort, **more}
        return urlencode({name: value for name, value in given.items() if value})

    def url(self, **more: Any) -> str:
        return f"{SEARCH_PATH}?{self.parameters(**more)}".removesuffix("?")

    def adding(self, clause: dict[str, Any]) -> "SearchState":
        return replace(self, chips=(*self.chips, Chip(clause)))

    def changing(self, index: int, **changes: Any) -> "SearchState":
        return replace(
            self, chips=(*self.chips[:index], replace(self.chips[index], **changes), *self.chips[index + 1 :])
        )

    def without(self, index: int | None) -> "SearchState":
        """This search less a chip, or less its words. What was an alternative to it stays a condition."""
        following = 0 if index is None else index + 1
        state = self
        if following < len(self.chips) and (index is None or not self.chips[index].alternative):
            state = self.changing(following, alternative=False)
        if index is None:
            return replace(state, words="")
        return replace(state, chips=state.chips[:index] + state.chips[following:])


def words_clause(words: str) -> dict[str, Any]:
    """What the search box means."""
    return {"type": "words", "text": words}


def search_url(**clause: Any) -> str:
    """A readable link to a search for one clause."""
    return f"{SEARCH_PATH}?{urlencode({'clause': _compact(clause)})}"


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _check_nesting(value: Any, room: int = MAX_NESTING) -> None:
    """JSON that could only just be read could not be written again from deep inside a template."""
    if not room:
        raise RecursionError
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_nesting(inner, room - 1)


def _unpack(packed: str) -> list[Chip]:
    rows = json.loads(zlib.decompressobj().decompress(urlsafe_base64_decode(packed), MAX_PACKED_BYTES))
    return [
        Chip(dict(clause), float(weight), bool(negated), bool(joined))
        for clause, weight, negated, joined in rows
    ]
