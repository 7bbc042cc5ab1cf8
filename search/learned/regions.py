"""`regions` by the DINOv2 patches under the chosen regions."""

from collections.abc import Mapping, Sequence

import numpy as np

from features.extractors import regions
from features.extractors.learned import EXTRACTOR, tokens_of
from features.vision.geometry import WHOLE, Match, Point
from features.vision.learned.parts import region_of_part, region_vector
from features.vision.learned.vectors import cosines, unit
from features.vision.regions.distance import Weights
from features.vision.regions.label_map import from_png, outline, region_at
from search.clauses.example import Example
from search.hits import Hits
from search.indexes.segment import Rows
from search.learned.indexes import PARTS
from search.library import Scope
from search.measuring import Measured, measured

SHARE = 0.78
LARGEST_REGIONS = 4  # that stand for an example without clicks
NEAREST = 10  # pictures whose parts join the query
SHUNNED = 0.5  # the weight of an unwanted part against a wanted one
TYPICAL_DISTANCE = 0.8


def learned_share(weights: Weights) -> float:
    """The patches cannot tell color from texture or shape, so they give way to a searcher who does."""
    qualities = weights.color, weights.texture, weights.shape
    return SHARE * min(qualities) / max(qualities)


def like_regions(
    example: Example,
    labels: np.ndarray,
    points: Sequence[Point],
    feedback: Sequence[Mapping[str, int]],
    scope: Scope,
) -> Hits:
    """`labels` cover the example's box. `points` and `feedback` are as the clause has checked them."""
    box = example.box or WHOLE
    clicks = [((x - box.x) / box.width, (y - box.y) / box.height) for x, y in points]
    patches = tokens_of(example.picture)[1]
    asked = np.array(
        [region_vector(patches, labels == region_at(labels, click), click) for click in dict.fromkeys(clicks)]
        or [region_vector(patches, labels == each) for each in range(min(labels.max() + 1, LARGEST_REGIONS))]
    )
    found = by_parts(scope, asked)
    if not len(found.positions):
        return found.hits(TYPICAL_DISTANCE)
    refined = _expanded(found, asked) + _judged(scope, asked, feedback)
    found = by_parts(scope, refined)
    stills = found.stills

    def locate(index: int) -> list[Match]:
        ours, theirs = (
            scope.table(each).arrays_of(int(stills[index])) for each in (EXTRACTOR, regions.EXTRACTOR)
        )
        if not (ours and theirs) or (label_map := from_png(theirs["labels"])).max() < 0:
            return []
        fits = cosines(ours["parts"][0], refined)
        parts = fits.argmax(axis=1)[np.argsort(-fits.max(axis=1))]
        chosen = dict.fromkeys(region_of_part(ours["part_map"][0], part, label_map) for part in parts)
        return [outline(label_map, region) for region in chosen]

    return Hits.of_stills(scope, stills, found.scores(TYPICAL_DISTANCE), locate).out_of(found.found)


def by_parts(scope: Scope, asked: np.ndarray) -> Measured:
    def distances(rows: Rows) -> np.ndarray:
        """The worst answered region counts extra, since a picture should have them all."""
        fits = cosines(rows["parts"], asked).max(axis=2)
        return 1 - (fits.mean(axis=0) + fits.min(axis=0)) / 2

    return measured(scope, EXTRACTOR, distances, PARTS.near({"parts": asked[None]}, kinship=0.3))


def _expanded(found: Measured, asked: np.ndarray) -> np.ndarray:
    """Each region with the parts that are most like it. In a small library, fewer are likely to be right."""
    count = min(NEAREST, len(found.positions) // 20)
    if not count:
        return asked
    return asked + _answering(found.gather("parts", np.argsort(found.distances)[:count]), asked)


def _judged(scope: Scope, asked: np.ndarray, feedback: Sequence[Mapping[str, int]]) -> np.ndarray:
    """Rocchio's step, towards the parts that answered in wanted results and away from those in unwanted ones."""
    step = np.zeros_like(asked)
    for sign, weight in ((1, 1.0), (-1, -SHUNNED)):
        parts = [
            Example.of_item(scope, mark["item"], frame=mark["frame"]).whole_arrays(EXTRACTOR)["parts"]
            for mark in feedback
            if sign * (mark["color"] + mark["texture"] + mark["shape"]) > 0
        ]
        if parts:
            step += weight * _answering(np.concatenate(parts), asked)
    return step


def _answering(parts: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each asked region, the mean over some pictures of the part that is most like it."""
    return unit(parts[np.arange(len(parts)), cosines(parts, asked).argmax(axis=2)]).mean(axis=1)
