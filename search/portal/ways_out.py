"""What to offer a visitor whose search found nothing. Each offer has been tried, and does find something."""

from dataclasses import dataclass, replace
from typing import Any

from catalog.models import Collection
from catalog.words.stopwords import LINKING_WORDS
from search.engine import search
from search.errors import BadQuery
from search.portal.chips import ShownChip
from search.portal.state import SearchState
from search.portal.videos import OnePerVideo
from search.words.completion import respelled
from search.words.query import is_plain

# Each word that may be dropped costs a search.
MOST_WORDS = 4


@dataclass(frozen=True)
class Looser:
    """A search with one word or condition fewer."""

    dropped: str
    url: str
    count: int


def ways_out(state: SearchState, chips: list[ShownChip]) -> dict[str, Any]:
    if collection := Collection.objects.filter(name__iexact=state.words).first():
        inside = state.without(None).adding({"type": "filter", "collection": collection.name})
        if _count(inside):
            return {"named": collection, "named_url": inside.url(), "looser": _looser(state, chips)}
    mended = replace(state, words=respelled(state.words))
    return {"meant": mended if mended != state and _count(mended) else None, "looser": _looser(state, chips)}


def _looser(state: SearchState, chips: list[ShownChip]) -> list[Looser]:
    candidates = [(chip.summary, state.without(chip.index)) for chip in chips]
    if state.words:
        candidates += [*_less_a_word(state), (state.words, state.without(None))]
    found = [
        Looser(dropped, other.url(), count)
        for dropped, other in candidates
        if (other.words or other.chips) and (count := _count(other))
    ]
    return sorted(found, key=lambda looser: looser.count)


def _less_a_word(state: SearchState) -> list[tuple[str, SearchState]]:
    words = [word for word in dict.fromkeys(state.words.split()) if word.casefold() not in LINKING_WORDS]
    if not (2 <= len(words) <= MOST_WORDS and is_plain(state.words)):
        return []
    return [
        (word, replace(state, words=" ".join(other for other in words if other != word))) for word in words
    ]


def _count(state: SearchState) -> int:
    try:
        return search(OnePerVideo(state), limit=0, sort=state.sort).count
    except BadQuery:
        return 0
