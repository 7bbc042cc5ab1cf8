"""The contract that every clause follows."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar

from django.utils.translation import gettext as _
from rest_framework import serializers

from search.admission import admitted
from search.clauses import CLAUSES, clause_class
from search.clauses.fields import Number, Strict
from search.errors import BadQuery
from search.hits import Evidence, Hits, Reason
from search.library import Scope

if TYPE_CHECKING:
    from search.indexes.segment import DerivedIndex


class Kind(IntEnum):
    """What a clause's answer is. `all` runs its clauses in this order, each inside what the last one left."""

    SET = 0  # the items that fit, and no others
    VERIFIED = 1  # likewise, but found in the pixels, and scored by how well they fit
    GRADED = 2  # every item, with a score


class Clause(Strict):
    """A clause's fields, and its way to score. The docstring of a subclass describes it in the API's schema."""

    type = serializers.CharField()
    weight = Number(
        min_value=0, max_value=1000, required=False, help_text="Its weight inside `all` or `any`."
    )

    # The stored indexes that `score` reads with `Segment.derived`.
    indexes: ClassVar[tuple["DerivedIndex", ...]] = ()
    # A template that the portal shows under each result, with `result` and this clause's `chip`.
    controls: ClassVar[str] = ""
    # A costly clause waits its turn behind others. One that answers in milliseconds says so.
    costly: ClassVar[bool] = True
    kind = Kind.GRADED
    path = "query"

    def score(self, scope: Scope) -> Hits:
        """The hits among `scope.allowed`. Raise BadQuery, naming a field of this clause, if it has none to give."""
        raise NotImplementedError

    def summary(self) -> str:
        """A few words that tell a visitor what this asks for."""
        raise NotImplementedError

    def swatches(self) -> list[list[str]]:
        """Rows of CSS colors that picture this clause on its chip; an empty string leaves a gap."""
        return []

    def example_url(self, size: str) -> str:
        """Where a page finds a rendition of this clause's example, if it has one."""
        return ""

    def run(self, scope: Scope) -> Hits:
        try:
            with admitted() if self.costly and self.kind != Kind.SET else nullcontext():
                hits = self.score(scope)
        except BadQuery as error:
            raise error if error.field.startswith("query") else error.under(self.path) from None

        def evidence(index: int) -> Evidence:
            found, score = hits.evidence(index), float(hits.scores[index])
            if found.reasons:
                return found
            return Evidence(
                (Reason(self.validated_data["type"], self.path, score, score),), found.still, found.matches
            )

        return replace(hits, evidence=evidence)


def parse_clause(data: Any, path: str) -> Clause:
    """A validated clause, or BadQuery."""
    if not isinstance(data, Mapping):
        raise BadQuery(path, _("A clause must be an object with a type."))
    name = data.get("type")
    if not isinstance(name, str) or name not in CLAUSES:
        raise BadQuery(f"{path}.type", _("The type must be one of: %s.") % ", ".join(CLAUSES))
    clause = clause_class(name)(data=data)
    clause.path = path
    clause.check(path)
    return clause
