"""Conjunction, disjunction and exclusion."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from search.clauses.base import Clause, Kind, parse_clause
from search.combining import both, either, joined, union
from search.hits import MATCHED, Hits
from search.library import Scope

# A conjunction's shortlists are made long enough for this share of one to be expected on all of them.
EXPECTED_IN_COMMON = 1 / 8
_REFINED_BY = 100
ESTIMATED_FROM = 1000  # the items from which the count of a search with visual exclusions is estimated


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


class All(Group):
    """Items that every clause finds.

    Words, filters and exclusions narrow the library, and the visual clauses rank what is left. The score is the
    weighted geometric mean of theirs, so it takes a good match on each. Give the others a `weight` to let them
    rank too.
    """

    @cached_property
    def kind(self) -> Kind:  # type: ignore[override]
        kinds = {member.kind for member in self.members}
        return kinds.pop() if len(kinds) == 1 else Kind.VERIFIED

    def score(self, scope: Scope) -> Hits:
        weights = self._weights()
        # A shortlist knows nothing of how well the other clauses score.
        if any(weight and not _has_shortlist(member) for member, weight in weights.items()):
            scope = scope.with_shortlist(None)
        late = list(filter(_is_visual_exclusion, weights))
        # Excluding only from a shortlist makes the count an estimate, which an outer clause could not use.
        if late and self.path != "query":
            scope = scope.with_shortlist(None)
        early, shares, parts = (
            [each for each in weights if each not in late],
            np.array([*weights.values()]),
            [],
        )
        for member in early:
            parts.append(member.run(scope.with_shortlist(_shortlist_for(member, early, scope))))
            scope = scope.narrowed(parts[-1].found)
        items = parts[-1].items if parts else scope.items
        if sum(map(_has_shortlist, early)) > 1 and any(part.unlisted for part in parts):
            lists = [part.items for member, part in zip(early, parts, strict=True) if _has_shortlist(member)]
            items = union([each[scope.allows(each)] for each in lists], scope.items)
            parts = _covering(items, scope, early, parts)
        is_partial = len(items) < len(scope.items)
        for member in late:
            parts.append(member.run(scope.narrowed(items)))
            items = parts[-1].items
        hits = both(items, parts, shares)
        return hits.out_of(scope.items, _share_left(late, scope)) if is_partial else hits

    def _weights(self) -> dict[Clause, float]:
        """The members in the order in which they run, with weights that sum to 1."""
        members = sorted(self.members, key=lambda member: (member.kind, _is_visual_exclusion(member)))
        visual = [member for member in members if member.kind != Kind.SET]
        ranking = [member for member in visual if not isinstance(member, Not)] or visual or members
        weights = np.array(
            [member.validated_data.get("weight", float(member in ranking)) for member in members]
        )
        weights = weights if weights.any() else np.ones(len(members))
        return dict(zip(members, (weights / weights.sum()).tolist(), strict=True))

    def summary(self) -> str:
        return _(" and ").join(member.summary() for member in self.members)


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
        parts = _covering(items, scope, self.members, parts)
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


def _is_visual_exclusion(clause: Clause) -> bool:
    return clause.kind == Kind.GRADED and isinstance(clause, Not)


def _has_shortlist(clause: Clause) -> bool:
    return clause.kind == Kind.GRADED and not isinstance(clause, Not)


def _shortlist_for(member: Clause, members: Sequence[Clause], scope: Scope) -> int | None:
    """The more clauses rank, the further down each one's list the best lie, as Fagin showed."""
    if not _has_shortlist(member) or scope.shortlist is None:
        return None
    ranking = sum(map(_has_shortlist, members))
    depth = len(scope.items) ** (1 - 1 / ranking) * (EXPECTED_IN_COMMON * scope.shortlist) ** (1 / ranking)
    return max(scope.shortlist, round(depth))


def _share_left(exclusions: Sequence[Clause], scope: Scope) -> float | None:
    if not exclusions:
        return None
    count = min(ESTIMATED_FROM, len(scope.items))
    left = np.sort(np.random.default_rng(0).choice(scope.items, count, replace=False))
    for exclusion in exclusions:
        left = exclusion.run(scope.narrowed(left)).items
    return len(left) / count


def _covering(
    items: np.ndarray, scope: Scope, members: Sequence[Clause], parts: Sequence[Hits]
) -> list[Hits]:
    """The members' hits, where each that gave only a shortlist has now scored all these items."""
    return [
        _extended(hits, member, scope, items) if hits.unlisted else hits
        for member, hits in zip(members, parts, strict=True)
    ]


def _extended(hits: Hits, member: Clause, scope: Scope, items: np.ndarray) -> Hits:
    lacking = items[~np.isin(items, hits.items, kind="table")]
    # Some clauses refine their query by its nearest pictures, so those go along.
    nearest = hits.items[hits.ranked(_REFINED_BY)]
    asked = union([lacking, nearest[scope.allows(nearest)]], scope.items)
    return joined(hits, member.run(scope.narrowed(asked).with_shortlist(None)))
