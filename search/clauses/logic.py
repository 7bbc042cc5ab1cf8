"""Conjunction, disjunction and exclusion."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from search.clauses.base import Clause, Kind, parse_clause
from search.hits import MATCHED, Evidence, Hits
from search.library import Scope

# A conjunction's shortlists are made long enough for this many items to be expected on all of them.
EXPECTED_IN_COMMON = 200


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

    Words and filters narrow the library, and the visual clauses rank what is left. The score is the weighted
    geometric mean of theirs, so it takes a good match on each. Give words a `weight` to let them rank too.
    """

    @cached_property
    def kind(self) -> Kind:  # type: ignore[override]
        kinds = {member.kind for member in self.members}
        return kinds.pop() if len(kinds) == 1 else Kind.VERIFIED

    def score(self, scope: Scope) -> Hits:
        members = sorted(self.members, key=lambda member: member.kind)
        visual = members[-1].kind != Kind.SET
        weights = np.array(
            [
                member.validated_data.get("weight", float(member.kind != Kind.SET or not visual))
                for member in members
            ]
        )
        weights = weights if weights.any() else np.ones(len(members))
        weights = weights / weights.sum()
        # A shortlist knows nothing of how well the other clauses score.
        if any(
            weight and member.kind != Kind.GRADED for member, weight in zip(members, weights, strict=True)
        ):
            scope = scope.with_shortlist(None)
        parts = []
        for member in members:
            parts.append(member.run(scope.with_shortlist(self._shortlist_for(member, scope))))
            scope = scope.narrowed(parts[-1].found)
        graded = [part for member, part in zip(members, parts, strict=True) if member.kind == Kind.GRADED]
        items = parts[-1].items
        if len(graded) > 1 and any(part.unlisted for part in graded):
            listed = _union(scope, [part.items for part in graded])
            items = listed[scope.allows(listed)] if all(part.unlisted for part in graded) else scope.items
            parts = _covering(items, scope, members, parts)
        scores = np.array([part.scores[part.items.searchsorted(items)] for part in parts])
        means = np.prod(scores ** weights[:, None], axis=0)
        return _combined(items, means, parts, weights).out_of(scope.items)

    def _shortlist_for(self, member: Clause, scope: Scope) -> int | None:
        """The more clauses rank, the further down each one's list the best lie, as Fagin showed."""
        if member.kind != Kind.GRADED or scope.shortlist is None:
            return None
        ranking = sum(each.kind == Kind.GRADED for each in self.members)
        depth = len(scope.items) ** (1 - 1 / ranking) * EXPECTED_IN_COMMON ** (1 / ranking)
        return max(scope.shortlist, round(depth))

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
        found = _union(scope, [part.found for part in parts])
        items = _union(scope, [part.items for part in parts])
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
        items = np.delete(scope.items, scope.items.searchsorted(found.items))
        return Hits(items, np.ones(len(items)))

    def summary(self) -> str:
        return _("Not: %s") % self.validated_data["clause"].summary()


def either(items: np.ndarray, parts: Sequence[Hits], weights: np.ndarray) -> Hits:
    """`items` are all that the parts list. Each scores as the chance that one of the parts is right about it."""
    missed = np.ones(len(items))
    for part, weight in zip(parts, weights, strict=True):
        missed[items.searchsorted(part.items)] *= 1 - weight * part.scores
    return _combined(items, 1 - missed, parts, weights)


def _union(scope: Scope, lists: Sequence[np.ndarray]) -> np.ndarray:
    if any(items is scope.items for items in lists):
        return scope.items
    held = np.zeros(len(scope.allowed), bool)
    for items in lists:
        held[items] = True
    return np.flatnonzero(held)


def _covering(
    items: np.ndarray, scope: Scope, members: Sequence[Clause], parts: Sequence[Hits]
) -> list[Hits]:
    """The members' hits, where each that gave only a shortlist has now scored all these items."""
    among = scope.narrowed(items).with_shortlist(None)
    return [member.run(among) if part.unlisted else part for member, part in zip(members, parts, strict=True)]


def _combined(items: np.ndarray, scores: np.ndarray, parts: Sequence[Hits], weights: np.ndarray) -> Hits:
    """Hits whose evidence divides each score among the parts, in proportion to their weighted scores."""

    def evidence(index: int) -> Evidence:
        found = [
            (float(weight), float(part.scores[place]), part.evidence(place))
            for part, weight in zip(parts, weights, strict=True)
            if (place := part.index_of(items[index])) is not None
        ]
        scale = float(scores[index]) / (sum(weight * score for weight, score, _ in found) or 1)
        reasons = [
            replace(reason, share=reason.share * weight * scale)
            for weight, _, each in found
            for reason in each.reasons
        ]
        # A shot is shown by one of its frames: the one with located matches, or else the best.
        found.sort(key=lambda entry: (not entry[2].matches, entry[2].still is None, -entry[1]))
        still = found[0][2].still
        matches = [match for _, _, each in found if each.still == still for match in each.matches]
        return Evidence(tuple(reasons), still, tuple(matches))

    return Hits(items, scores, evidence, tuple(dict.fromkeys(note for part in parts for note in part.notes)))
