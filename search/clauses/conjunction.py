"""`all`: the clauses that narrow run first, then those that rank, and last the visual exclusions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from django.utils.translation import gettext as _

from search.clauses.base import Clause, Kind
from search.clauses.logic import Group, Not, covering
from search.combining import both, union
from search.hits import Hits
from search.library import Scope
from search.selection import sample_of

# The shortlists are made long enough for this share of one to be expected on all of them.
EXPECTED_IN_COMMON = 1 / 8
ESTIMATED_FROM = 1000  # the items from which the count of a search with visual exclusions is estimated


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
        if not self._may_shortlist(weights):
            scope = scope.with_shortlist(None)
        exclusions = list(filter(_is_visual_exclusion, weights))
        scope, items, parts = _candidates([each for each in weights if each not in exclusions], scope)
        is_partial = len(items) < len(scope.items)
        for exclusion in exclusions:
            parts.append(exclusion.run(scope.narrowed(items)))
            items = parts[-1].items
        hits = both(items, parts, np.array([*weights.values()]))
        return hits.out_of(scope.items, _share_left(exclusions, scope)) if is_partial else hits

    def summary(self) -> str:
        return _(" and ").join(member.summary() for member in self.members)

    def _weights(self) -> dict[Clause, float]:
        """The members in the order in which they run, with weights that sum to 1."""
        members = sorted(self.members, key=lambda member: (member.kind, _is_visual_exclusion(member)))
        visual = [member for member in members if member.kind != Kind.SET]
        ranking = [member for member in visual if not isinstance(member, Not)] or visual or members
        weights = np.array([each.validated_data.get("weight", float(each in ranking)) for each in members])
        weights = weights if weights.any() else np.ones(len(members))
        return dict(zip(members, (weights / weights.sum()).tolist(), strict=True))

    def _may_shortlist(self, weights: dict[Clause, float]) -> bool:
        # Excluding only from a shortlist makes the count an estimate, which an outer clause could not use.
        if self.path != "query" and any(map(_is_visual_exclusion, weights)):
            return False
        # A shortlist knows nothing of how well the other kinds of clause score.
        return all(_has_shortlist(member) for member, weight in weights.items() if weight)


def _candidates(members: Sequence[Clause], scope: Scope) -> tuple[Scope, np.ndarray, list[Hits]]:
    """What the members leave of the scope, those of its items that all of them have scored, and their hits."""
    ranking, parts = sum(map(_has_shortlist, members)), []
    for member in members:
        parts.append(
            member.run(scope.with_shortlist(_depth(scope, ranking) if _has_shortlist(member) else None))
        )
        scope = scope.narrowed(parts[-1].found)
    if ranking < 2 or not any(part.unlisted for part in parts):
        return scope, parts[-1].items if parts else scope.items, parts
    listed = union([part.items[scope.allows(part.items)] for part in parts[-ranking:]], scope.items)
    return scope, listed, covering(listed, scope, members, parts)


def _depth(scope: Scope, ranking: int) -> int | None:
    """The more clauses rank, the further down each one's list the best lie, as Fagin showed."""
    if scope.shortlist is None:
        return None
    depth = len(scope.items) ** (1 - 1 / ranking) * (EXPECTED_IN_COMMON * scope.shortlist) ** (1 / ranking)
    return max(scope.shortlist, round(depth))


def _share_left(exclusions: Sequence[Clause], scope: Scope) -> float | None:
    if not exclusions:
        return None
    left = sampled = sample_of(scope.items, ESTIMATED_FROM)
    for exclusion in exclusions:
        left = exclusion.run(scope.narrowed(left)).items
    return len(left) / len(sampled)


def _is_visual_exclusion(clause: Clause) -> bool:
    return clause.kind == Kind.GRADED and isinstance(clause, Not)


def _has_shortlist(clause: Clause) -> bool:
    return clause.kind == Kind.GRADED and not isinstance(clause, Not)
