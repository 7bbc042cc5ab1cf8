"""Searches that find the example itself, and verify each hit: as an object in a scene, or as a copy."""

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors.objects import EXTRACTOR
from features.vision.geometry import Match
from features.vision.objects.copies import find_copies
from features.vision.objects.finding import SMALLEST_MODEL, Method, Sought, find_object
from features.vision.objects.holdings import Holdings
from features.vision.objects.sighting import Sighting, outline_of
from features.vision.picture import Picture
from search.clauses.base import Kind
from search.clauses.example import SOURCES, Example, ExampleClause
from search.errors import BadQuery
from search.hits import Hits
from search.indexes.objects import KEYPOINTS, LOCALES, StoredHoldings
from search.learned.shortlist import more_copies, more_objects
from search.library import Scope


class LocatingClause(ExampleClause):
    kind = Kind.VERIFIED
    indexes = (KEYPOINTS, LOCALES)

    def locate(self, scope: Scope, holdings: Holdings, example: Example) -> dict[int, list[Sighting]]:
        """The example's occurrences in each picture that has any, the surest first."""
        raise NotImplementedError

    def score(self, scope: Scope) -> Hits:
        example, table = self.example(scope), scope.table(EXTRACTOR)
        allowed = scope.allows_stills(table.stills)
        holdings = StoredHoldings(table.segments, allowed)
        found, picture = self.locate(scope, holdings, example), example.picture
        pictures, outline = list(found), outline_of(picture)
        side = max(picture.width, picture.height) * picture.zoom

        def matches(index: int) -> list[Match]:
            width, height = holdings.arrays(pictures[index])["original"][0].tolist()
            return [each.match(outline, side, (width, height)) for each in found[pictures[index]]]

        scores = np.array([found[each][0].confidence for each in pictures])
        return Hits.of_stills(scope, table.stills[pictures], scores, matches)

    def refusal(self, cause: str) -> BadQuery:
        return BadQuery(next(name for name in ("box", *SOURCES) if name in self.validated_data), cause)


class ObjectClause(LocatingClause):
    """Pictures that contain the example, at any scale and rotation, with each occurrence outlined.

    Only verified hits come back. The example's transparent parts are no part of the object.
    """

    method = serializers.ChoiceField(
        [method.value for method in Method],
        default=Method.BEST.value,
        help_text="`three_step` matches colors, texture and shape; `keypoints` matches fine detail; "
        "`best` does both.",
    )

    controls = "portal/objects/pose.html"

    def locate(self, scope: Scope, holdings: Holdings, example: Example) -> dict[int, list[Sighting]]:
        sought = self._sought(example.picture)
        found = find_object(holdings, sought, self._method) if holdings.allowed.any() else {}
        return found | more_objects(scope, example, sought, found) if self._method == Method.BEST else found

    def sighting_in(self, scope: Scope, still: int) -> tuple[Sought, Sighting | None]:
        """The surest occurrence in one still. It may take the whole library to find, through query expansion."""
        example, table = self.example(scope), scope.table(EXTRACTOR)
        sought = self._sought(example.picture)
        picture = int(table.positions(np.array(still)))
        for allowed in (table.stills == still, scope.allows_stills(table.stills)) if picture >= 0 else ():
            if found := self.locate(scope, StoredHoldings(table.segments, allowed), example).get(picture):
                return sought, found[0]
        return sought, None

    @property
    def _method(self) -> Method:
        return Method(self.validated_data["method"])

    def _sought(self, picture: Picture) -> Sought:
        if min(picture.width, picture.height) < SMALLEST_MODEL or picture.visible.sum() < SMALLEST_MODEL**2:
            raise self.refusal(
                _("There is nothing to match on: the object is too small. It needs %d pixels a side.")
                % SMALLEST_MODEL
            )
        if not (sought := Sought(picture)).suits(Method.BEST):
            raise self.refusal(
                _("There is nothing to match on: the object is too plain. Include its edges or some detail.")
            )
        if not sought.suits(self._method):
            raise self.refusal(_("There is too little for this method to match on. Try the method “best”."))
        return sought

    def summary(self) -> str:
        return _("This very thing")


class Copies(LocatingClause):
    """Copies of the example: resized, recompressed, cropped, mirrored, grey, framed or captioned.

    Only verified hits come back. Another photograph of the same thing is not a copy: `object` finds those.
    """

    def locate(self, scope: Scope, holdings: Holdings, example: Example) -> dict[int, list[Sighting]]:
        picture = example.picture
        if np.ptp(picture.grey[picture.visible]) < 3:
            raise self.refusal(_("There is nothing to match on: the picture is one flat color."))
        copies = find_copies(holdings, picture) if holdings.allowed.any() else []
        found = {each.picture: [each] for each in copies}
        return found | more_copies(scope, example, found)

    def summary(self) -> str:
        return _("Copies of this")
