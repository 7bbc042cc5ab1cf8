"""A video among the results: its best shot takes one tile, and its other hits are listed under it."""

from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from catalog.models import Item, Video
from catalog.video.times import player_time
from search.clauses.base import Clause, Kind
from search.engine import Result, parse_query
from search.hits import MATCHED, Hits
from search.library import Library, Scope
from search.portal.state import SearchState

SHOWN_MOMENTS = 4


@dataclass(frozen=True)
class Found:
    """What a clause found before it was grouped. `videos` has each hit's video, or 0 for a picture."""

    library: Library
    hits: Hits
    videos: np.ndarray


class OnePerVideo(Clause):
    """A search's hits, with each video's best shot standing for the rest. Pages never repeat a video."""

    def __init__(self, state: SearchState) -> None:
        super().__init__()
        self.state, self.clause = state, parse_query(state.query())
        self.kind = self.clause.kind
        self.found: Found | None = None

    def run(self, scope: Scope) -> Hits:
        hits = self.clause.run(scope)
        if any("video" in chip.clause and not chip.negated for chip in self.state.chips):
            return hits  # The visitor is looking inside one video.
        if not _has_videos(scope.library):
            return hits
        videos = _video_of_item(scope.library).take(hits.items, mode="clip")
        self.found = Found(scope.library, hits, videos)
        kept = _leads(videos, hits.scores)
        grouped = replace(
            hits,
            items=hits.items[kept],
            scores=hits.scores[kept],
            evidence=lambda index: hits.evidence(int(kept[index])),
        )
        if not hits.unlisted or hits.is_estimate:
            return grouped
        return grouped.out_of(one_per_video(scope.library, hits.found))

    def other_moments(self, shot: Item) -> str:
        """HTML for the best of the other hits in this shot's video, and a link to them all."""
        if self.found is None or shot.shot_start is None:
            return ""
        library, hits = self.found.library, self.found.hits
        others = np.flatnonzero((self.found.videos == shot.original_id) & (hits.items != shot.pk))
        if not len(others):
            return ""
        label = ngettext("%d more shot", "%d more shots", len(others)) % len(others)
        if self.kind == Kind.GRADED:  # It scores every shot, however unlike.
            label, others = _("Rank this video’s shots"), others[hits.scores[others] >= MATCHED]
        best = others[np.argsort(-hits.scores[others], kind="stable")[:SHOWN_MOMENTS]].tolist()
        frames = {
            int(hits.items[index]): int(library.frame_of_still[hits.evidence(index).still or 0])
            for index in best
        }
        shots = Item.objects.published().filter(pk__in=frames).order_by("shot_start")
        moments = "".join(_moment(each, frames[each.pk]) for each in shots)
        inside = escape(self.state.adding({"type": "filter", "video": shot.pk}).url())
        link = f'<a class="all-moments" href="{inside}" rel="nofollow">{escape(label)}</a>'
        return f'<p class="moments">{moments}{link}</p>'


def pictures_and_videos(library: Library, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the items that are pictures, and the first shot of each video."""
    if not _has_videos(library):
        return items, items[:0]
    videos = _video_of_item(library)[items]
    leads = _leads(videos)
    return items[videos == 0], items[leads[videos[leads] > 0]]


def one_per_video(library: Library, items: np.ndarray) -> np.ndarray:
    """The items in their order, less each video's later shots."""
    return items[_leads(_video_of_item(library)[items])] if _has_videos(library) else items


def moment_url(item: Item, frame: int) -> str:
    """The item's page. A shot's player waits there at the key frame that matched."""
    return item.get_absolute_url() + (f"?frame={frame}" if frame else "")


def time_badge(result: Result) -> str:
    """HTML that marks a tile as a shot, and says where its player will wait."""
    if result.item.shot_start is None:
        return ""
    return f'<span class="shot-time">{_time_of(result.item, result.frame)}</span>'


def _time_of(shot: Item, frame: int) -> str:
    time = shot.stills.filter(position=frame).values_list("time", flat=True).first() if frame else None
    return player_time(time or shot.shot_start or 0)


def _moment(shot: Item, frame: int) -> str:
    return (
        f'<a href="{moment_url(shot, frame)}"><img src="{shot.still_url("thumbnail", frame)}" alt="" loading="lazy">'
        f"{_time_of(shot, frame)}</a>"
    )


def _leads(videos: np.ndarray, scores: np.ndarray | None = None) -> np.ndarray:
    """The places of the pictures, and of each video's best shot, or else its first."""
    shots = np.flatnonzero(videos)
    ranked = shots if scores is None else shots[np.argsort(-scores[shots], kind="stable")]
    leads = videos == 0
    leads[ranked[np.unique(videos[ranked], return_index=True)[1]]] = True
    return np.flatnonzero(leads)


@lru_cache(maxsize=1)
def _has_videos(library: Library) -> bool:
    return bool(_video_of_item(library).any())


@lru_cache(maxsize=1)
def _video_of_item(library: Library) -> np.ndarray:
    """Indexed by item id, as the library's own arrays are."""
    shots = Item.objects.filter(original__in=Video.objects.all().values("pk"), pk__lt=len(library.exists) - 1)
    rows = np.array(list(shots.order_by().values_list("pk", "original")), np.int64).reshape(-1, 2)
    videos = np.zeros(len(library.exists), np.int64)
    videos[rows[:, 0]] = rows[:, 1]
    return videos
