"""What a clause answers: items, their scores, and the means to explain any one of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from features.vision.geometry import Match
from search.library import Scope

# A graded clause has a score for every item. Where a yes or a no is needed, this score is the least for a yes.
MATCHED = 0.5


@dataclass(frozen=True)
class Reason:
    """One clause's part in a result: its own `score`, and its `share` of the result's score."""

    clause: str
    path: str
    score: float
    share: float


@dataclass(frozen=True)
class Evidence:
    """Why an item was found. The matches are places in `still`."""

    reasons: tuple[Reason, ...] = ()
    still: int | None = None
    matches: tuple[Match, ...] = ()


@dataclass(frozen=True)
class Hits:
    """`items` are ids in ascending order, and `scores` run from 0 to 1.

    `evidence` takes an index into them, and is called only for the page of results that is shown.
    `notes` are sentences for the searcher, such as which words were added.
    The other fields are set by `out_of`.
    """

    items: np.ndarray
    scores: np.ndarray
    evidence: Callable[[int], Evidence] = field(default=lambda index: Evidence())
    notes: tuple[str, ...] = ()
    unlisted: int = 0
    is_estimate: bool = False
    _found: np.ndarray | None = None

    @classmethod
    def of_set(cls, items: np.ndarray) -> "Hits":
        """Ascending items that all fit fully."""
        return cls(items, np.broadcast_to(1.0, len(items)))

    @classmethod
    def of_stills(
        cls,
        scope: Scope,
        stills: np.ndarray,
        scores: np.ndarray,
        locate: Callable[[int], Sequence[Match]] = lambda index: (),
    ) -> "Hits":
        """Hits from scored stills, less those outside the scope. An item has the score of its best still.

        `locate` takes an index into `stills`, and gives the places there that matched, best first.
        """
        items = scope.library.items_of(stills)
        best = _best_of_each(scope, items, scores)

        def evidence(index: int) -> Evidence:
            return Evidence(still=int(stills[best[index]]), matches=tuple(locate(int(best[index]))))

        return cls(items[best], scores[best].astype(np.float64), evidence)

    def out_of(self, found: np.ndarray | None, share: float | None = None) -> "Hits":
        """These hits as only the best of all the items `found`, which a scope with a shortlist permits.

        With a `share`, only about that many of those are really found, and the count is an estimate.
        """
        if found is None:
            return self
        unlisted = len(found) - len(self.items)
        if share is not None:
            unlisted = max(round(share * len(found)) - len(self.items), 1)
        return replace(self, unlisted=unlisted, is_estimate=share is not None, _found=found)

    @property
    def found(self) -> np.ndarray:
        """Every item found, listed or not, in ascending order."""
        return self.items if self._found is None else self._found

    def index_of(self, item: int) -> int | None:
        index = int(self.items.searchsorted(item))
        return index if index < len(self.items) and self.items[index] == item else None

    def scores_of(self, items: np.ndarray) -> np.ndarray:
        """For items that are listed."""
        return self.scores if items is self.items else self.scores[self.items.searchsorted(items)]

    def ranked(self, count: int) -> np.ndarray:
        """The indexes of the best `count`, best first. Equal scores go by id, so that pages never overlap."""
        if not 0 < count < len(self.scores):
            return np.argsort(-self.scores, kind="stable") if count else np.empty(0, np.int64)
        least = np.partition(self.scores, -count)[-count]
        better = np.flatnonzero(self.scores > least)
        tied = np.flatnonzero(self.scores == least)[: count - len(better)]
        return np.concatenate([better[np.argsort(-self.scores[better], kind="stable")], tied])


def _best_of_each(scope: Scope, items: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each allowed item, in ascending order, the index of its highest score."""
    kept = np.flatnonzero(scope.allows(items))
    kept = kept[np.argsort(items[kept], kind="stable")]
    repeats = np.diff(items[kept]) == 0
    if repeats.any():
        kept = kept[np.lexsort((-scores[kept], items[kept]))]
        kept = kept[np.concatenate([[True], ~repeats])]
    return kept
