"""Pictures with regions like those that the searcher points at or paints."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext
from rest_framework import serializers

from features.extractors.regions import EXTRACTOR, regions_in
from features.vision.geometry import WHOLE, Box, Point
from features.vision.regions.description import as_photographed
from features.vision.regions.distance import Weights
from features.vision.regions.feedback import Mark, refine
from features.vision.regions.label_map import from_png, region_at
from features.vision.regions.query import Query, is_sketch
from features.vision.regions.segmentation import UNPAINTED
from search.clauses.example import SOURCES, Example, ExampleClause
from search.clauses.fields import ItemId, Number, Strict
from search.errors import BadQuery
from search.hits import Hits
from search.indexes.region_search import search_regions
from search.indexes.region_trees import INDEXES
from search.learned.blending import blended
from search.learned.indexes import PARTS
from search.learned.regions import learned_share, like_regions
from search.library import Scope

MAX_POINTS = 64
MAX_MARKS = 200


class PointField(serializers.ListField):
    """[x, y], as fractions of the picture."""

    child = Number()

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, list) or len(data) != 2:
            raise serializers.ValidationError(_("A point is [x, y]."))
        x, y = super().to_internal_value(data)
        if not (0 <= x <= 1 and 0 <= y <= 1):
            raise serializers.ValidationError(_("The point is outside the picture: x and y run from 0 to 1."))
        return x, y


class RegionWeights(Strict):
    color = Number(default=1.0, min_value=0, max_value=1000)
    texture = Number(default=1.0, min_value=0, max_value=1000)
    shape = Number(default=1.0, min_value=0, max_value=1000)
    setting = Number(
        required=False,
        min_value=0,
        max_value=1000,
        help_text="Where the region lies, and in what kind of scene. "
        "By default it is the least of the other three, and 0 for a sketch or a box.",
    )

    def validate(self, attrs: dict[str, float]) -> dict[str, float]:
        if not (attrs["color"] or attrs["texture"] or attrs["shape"]):
            raise serializers.ValidationError(_("Color, texture and shape cannot all be 0."))
        return attrs


class RegionMark(Strict):
    """A verdict on the regions that matched in one result: 1 for like this, -1 for unlike this, 0 for none."""

    item = ItemId()
    frame = serializers.IntegerField(default=0, min_value=0, max_value=30_000)
    color = serializers.IntegerField(default=0, min_value=-1, max_value=1)
    texture = serializers.IntegerField(default=0, min_value=-1, max_value=1)
    shape = serializers.IntegerField(default=0, min_value=-1, max_value=1)


class RegionsClause(ExampleClause):
    """Pictures with regions like those under the points, arranged in the same way.

    Without points, the example's largest regions stand for it. A sketch is an example whose unpainted parts
    are transparent.
    """

    points = serializers.ListField(
        child=PointField(),
        required=False,
        max_length=MAX_POINTS,
        help_text="A point [x, y] in each region to find.",
    )
    weights = RegionWeights(required=False, help_text="How much each quality counts. Only the ratios matter.")
    feedback = serializers.ListField(
        child=RegionMark(), required=False, max_length=MAX_MARKS, help_text="Verdicts on earlier results."
    )

    sketch = serializers.BooleanField(
        required=False,
        help_text="Whether the example is painted, so that its flat colors say little of texture. "
        "By default it is if it has transparent parts, or no texture at all.",
    )

    indexes = (*INDEXES.values(), PARTS.index)
    controls = "portal/regions/verdicts.html"

    def score(self, scope: Scope) -> Hits:
        given, example = self.validated_data, self.example(scope)
        arrays = example.arrays(EXTRACTOR)
        labels, regions = from_png(arrays["labels"]), regions_in(arrays)
        if not len(regions):
            source = next(name for name in SOURCES if name in given)
            raise BadQuery(
                source, _("The sketch is empty, or its strokes are too thin. Paint something to look for.")
            )
        chosen = [
            _region_under(point, labels, example.box or WHOLE, f"points.{number}")
            for number, point in enumerate(given.get("points", ()))
        ]
        sketched = given.get("sketch", is_sketch(labels, regions))
        if given.get("sketch", example.item is None and UNPAINTED in labels):
            # Unless it is called a sketch, a textured part may be cut out of a photograph.
            regions = as_photographed(regions, ~regions.textured | given.get("sketch", False))
        weights = Weights(**given.get("weights", {}))
        if "setting" not in given.get("weights", {}):
            in_scene = not (sketched or example.box)
            weights = replace(weights, setting=in_scene * min(weights.color, weights.texture, weights.shape))
        query = Query.of(regions, chosen, weights, sketched)
        marks = [
            _mark(scope, mark, f"feedback.{number}") for number, mark in enumerate(given.get("feedback", ()))
        ]
        plain = partial(search_regions, query=refine(query, marks))
        learned = partial(like_regions, example, labels, given.get("points", ()), given.get("feedback", ()))
        return blended(scope, learned, plain, 0 if sketched else learned_share(weights))

    @cached_property
    def qualities(self) -> list[tuple[str, str, str, str]]:
        """For the controls under a result (figure 2): each field, its letter, and its two verdicts."""
        return [
            ("color", pgettext("color", "C"), _("Like this color"), _("Unlike this color")),
            ("shape", pgettext("shape", "S"), _("Like this shape"), _("Unlike this shape")),
            ("texture", pgettext("texture", "T"), _("Like this texture"), _("Unlike this texture")),
        ]

    def summary(self) -> str:
        points, marks = (len(self.validated_data.get(name, ())) for name in ("points", "feedback"))
        asked = _("Like this sketch") if self.validated_data.get("sketch") else _("Regions like these")
        if points:
            asked = ngettext("Like %(count)d region", "Like %(count)d regions", points) % {"count": points}
        if not marks:
            return asked
        return ngettext(
            "%(asked)s, refined by %(count)d result", "%(asked)s, refined by %(count)d results", marks
        ) % {
            "asked": asked,
            "count": marks,
        }


def _region_under(point: Point, labels: np.ndarray, box: Box, field: str) -> int:
    """`labels` cover `box`, and the point is a position in the whole picture."""
    x, y = (point[0] - box.x) / box.width, (point[1] - box.y) / box.height
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise BadQuery(field, _("The point is outside the box."))
    region = region_at(labels, (x, y))
    if region == UNPAINTED:
        raise BadQuery(field, _("The point is on a transparent part of the picture, or on a mere speck."))
    return region


def _mark(scope: Scope, mark: dict[str, int], field: str) -> Mark:
    try:
        judged = Example.of_item(scope, mark["item"], frame=mark["frame"])
    except BadQuery as error:
        raise error.under(field) from None
    return Mark(regions_in(judged.whole_arrays(EXTRACTOR)), mark["color"], mark["texture"], mark["shape"])
