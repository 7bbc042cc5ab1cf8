"""Chips as a page shows them, with the links that change them."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from search.clauses.base import Clause, Kind
from search.engine import parse_query
from search.errors import BadQuery
from search.portal.state import Chip, SearchState
from search.portal.tools import Tool, tool_for

WEIGHTS = ((0.5, gettext_lazy("Less")), (1, gettext_lazy("Normal")), (2, gettext_lazy("More")))


@dataclass(frozen=True)
class ShownChip:
    """`parsed` is None if the chip cannot be used any more, as when its upload has expired."""

    state: SearchState
    index: int
    parsed: Clause | None

    @property
    def chip(self) -> Chip:
        return self.state.chips[self.index]

    @property
    def summary(self) -> str:
        if not self.parsed:
            return _("Cannot be used")
        more, less = (len(self.chip.clause.get(field, ())) for field in ("more", "less"))
        return self.parsed.summary() + (f" (+{more}, −{less})" if more or less else "")

    @property
    def clause_json(self) -> str:
        return json.dumps(self.chip.clause)

    @property
    def tool(self) -> Tool | None:
        # A filter is typed by hand, so one that cannot be used may need only a date mended.
        is_editable = self.parsed or self.chip.clause.get("type") == "filter"
        return tool_for(self.chip.clause) if is_editable else None

    @property
    def thumbnail(self) -> str:
        return self.parsed.example_url("thumbnail") if self.parsed else ""

    @property
    def is_joined(self) -> bool:
        return bool(self.index or self.state.words)

    @property
    def weights(self) -> list[tuple[Any, str, bool]]:
        """Each weight's name, link, and whether it is the present one. A chip that only narrows has none."""
        if not self.parsed or self.parsed.kind == Kind.SET:
            return []
        return [(name, self._url(weight=weight), weight == self.chip.weight) for weight, name in WEIGHTS]

    @property
    def negate_url(self) -> str:
        return self._url(negated=not self.chip.negated)

    @property
    def rejoin_url(self) -> str:
        return self._url(alternative=not self.chip.alternative)

    @property
    def remove_url(self) -> str:
        return self.state.without(self.index).url()

    def edited_url(self, clause: dict[str, Any]) -> str:
        """Quick enough for a link under every result, since the search is packed only once."""
        return f"{self._edit_url}&clause={quote(json.dumps(clause, separators=(',', ':')))}"

    @cached_property
    def _edit_url(self) -> str:
        return self.state.url(edit=str(self.index))

    def _url(self, **changes: Any) -> str:
        return self.state.changing(self.index, **changes).url()


def shown_chips(state: SearchState) -> list[ShownChip]:
    return [ShownChip(state, index, _parsed(chip)) for index, chip in enumerate(state.chips)]


def _parsed(chip: Chip) -> Clause | None:
    try:
        return parse_query(chip.clause)
    except BadQuery:
        return None
