"""Clauses made of others: what they share, `any` and `not`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from search.clauses.base import Clause, Kind, parse_clause
from search.combining import either, joined, union
from search.hits import MATCHED, Hits
from search.library import Scope

_REFINED_BY = 100  # some clauses refine their query by so many of its nearest pictures


class ClauseField(serializers.Field):
    """A clause inside another, which parses it."""

    def to_internal_value(self, data: Any) -> Any:
        return data


class Group(Clause):
    clauses = serializers.ListField(child=ClauseField(), allow_empty=False)

    costly = False

    def validate_clauses(self, clauses: list[Any]) -> list[Clause]:
        return [parse_clause(each, f"{self.path}.clauses.{number}") for number, each in enumerate(clauses)]

    @property
    def members(self) -> list[Clause]:
        return self.validated_data["clauses"]


class AnyOf(Group):
    """Items that at least one clause finds. Those that several find score higher."""

    @cached_property
    def kind(self) -> Kind:  # type: ignore[override]
        return max(member.kind for member in self.members)

    def score(self, scope: Scope) -> Hits:
        parts = [
            member.run(scope if member.kind == Kind.GRADED else scope.with_shortlist(None))
            for member in self.members
        ]
        found = union([part.found for part in parts], scope.items)
        items = union([part.items for part in parts], scope.items)
        parts = covering(items, scope, self.members, parts)
        weights = np.array([member.validated_data.get("weight", 1.0) for member in self.members])
        weights = weights / weights.max() if weights.any() else np.ones(len(parts))
        return either(items, parts, weights).out_of(found)

    def summary(self) -> str:
        return _(" or ").join(member.summary() for member in self.members)


class Not(Clause):
    """Items that a clause does not find.

    A clause that scores every item, such as a color, excludes those that score 0.5 or more; of the rest,
    the least alike come first.
    """

    clause = ClauseField()

    costly = False

    def validate_clause(self, clause: Any) -> Clause:
        return parse_clause(clause, f"{self.path}.clause")

    @cached_property
    def kind(self) -> Kind:  # type: ignore[override]
        return Kind.GRADED if self.validated_data["clause"].kind == Kind.GRADED else Kind.SET

    def score(self, scope: Scope) -> Hits:
        found = self.validated_data["clause"].run(scope.with_shortlist(None))
        if self.kind == Kind.GRADED:
            unlike = found.scores < MATCHED
            return Hits(found.items[unlike], 1 - found.scores[unlike])
        return Hits.of_set(scope.without(found.items))

    def summary(self) -> str:
        return _("Not: %s") % self.validated_data["clause"].summary()


def covering(items: np.ndarray, scope: Scope, members: Sequence[Clause], parts: Sequence[Hits]) -> list[Hits]:
    """The members' hits, where each that gave only a shortlist has now scored all these items."""
    return [
        _extended(hits, member, scope, items) if hits.unlisted else hits
        for member, hits in zip(members, parts, strict=True)
    ]


def _extended(hits: Hits, member: Clause, scope: Scope, items: np.ndarray) -> Hits:
    lacking = items[~np.isin(items, hits.items, kind="table")]
    nearest = hits.items[hits.ranked(_REFINED_BY)]
    asked = union([lacking, nearest[scope.allows(nearest)]], scope.items)
    return joined(hits, member.run(scope.narrowed(asked).with_shortlist(None)))
