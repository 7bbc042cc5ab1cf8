"""What the one search box means: the words in a record, blended with what a picture shows."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from django.conf import settings
from rest_framework import serializers

from search.admission import Busy
from search.clauses.base import Clause, Kind, parse_clause
from search.clauses.keywords import EXACT_SCORES
from search.combining import either, union
from search.errors import BadQuery
from search.hits import Hits
from search.library import Scope
from search.words.query import is_plain


class Words(Clause):
    """Items that `keywords` finds, and with the `semantic` extra also those that `text` finds.

    Records that have the very words come first. With quotes, AND, OR or NOT, only records are searched.
    """

    text = serializers.CharField(max_length=5000, help_text="What a visitor would type into a search box.")

    costly = False

    @cached_property
    def kind(self) -> Kind:  # type: ignore[override]
        return (
            Kind.VERIFIED if settings.CBIRD_SEMANTIC and is_plain(self.validated_data["text"]) else Kind.SET
        )

    def score(self, scope: Scope) -> Hits:
        recorded = self._run("keywords", scope)
        if self.kind == Kind.SET:
            return recorded
        try:
            shown = self._run("text", scope)
        except Busy as error:
            return replace(recorded, notes=(*recorded.notes, error.cause))
        except BadQuery:
            return recorded
        exact = EXACT_SCORES[0]
        weight = exact if recorded.scores.max(initial=0) >= exact else 1
        items = union([recorded.items, shown.items], scope.items)
        return either(items, [recorded, shown], np.array([1, weight]))

    def summary(self) -> str:
        return self.validated_data["text"]

    def _run(self, clause: str, scope: Scope) -> Hits:
        return parse_clause({"type": clause, "text": self.validated_data["text"]}, self.path).run(scope)
