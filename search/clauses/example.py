"""The picture that a clause takes as its example: a stored item, or one that the searcher brings."""

import base64
import binascii
import io
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import serializers

from catalog.models import Still
from features.extractors import Arrays, Extractor
from features.pictures import stored_picture, to_picture
from features.vision.geometry import WHOLE, Box
from features.vision.picture import Picture
from search.clauses.base import Clause
from search.clauses.fields import BoxField, ItemId
from search.errors import BadQuery
from search.library import Scope
from search.models import Upload
from search.uploads import check_example_size, decode_example

SOURCES = ("item", "image", "upload")


class Example:
    """`whole` is the picture and `picture` the part of it in `box`; `item` and `still` are ids, if it is stored."""

    def __init__(
        self,
        scope: Scope,
        load: Callable[[], Picture],
        box: Box | None = None,
        item: int | None = None,
        still: int | None = None,
    ) -> None:
        self.scope, self._load = scope, load
        self.box, self.item, self.still = None if box == WHOLE else box, item, still
        self._described: dict[Extractor, Arrays] = {}

    @classmethod
    def of_item(
        cls, scope: Scope, item: int, box: Box | None = None, frame: int = 0, field: str = "item"
    ) -> "Example":
        """Raises BadQuery for `field`, alike for an item that is unpublished and for one that does not exist."""
        visible = item < len(scope.visible) and scope.visible[item]
        still = scope.library.still_of(item, frame) if visible else None
        if still is None:
            if visible:
                raise BadQuery(
                    "frame", _("Item %(item)d has no key frame %(frame)d.") % {"item": item, "frame": frame}
                )
            raise BadQuery(field, _("There is no item %d.") % item)

        def load() -> Picture:
            return stored_picture(
                *Still.objects.values_list("key", "item__width", "item__height").get(pk=still)
            )

        return cls(scope, load, box, item, still)

    @cached_property
    def whole(self) -> Picture:
        return self._load()

    @cached_property
    def picture(self) -> Picture:
        return self.whole.crop(self.box) if self.box else self.whole

    def arrays(self, extractor: Extractor) -> Arrays:
        """The extractor's description of the part in the box."""
        if extractor not in self._described:
            described = extractor.describe(self.picture) if self.box else self.whole_arrays(extractor)
            self._described[extractor] = described
        return self._described[extractor]

    def whole_arrays(self, extractor: Extractor) -> Arrays:
        """Its description of the whole picture: the stored one, if there is one."""
        stored = self.scope.table(extractor).arrays_of(self.still) if self.still else None
        return stored or extractor.describe(self.whole)


class Base64Picture(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        # CharField's own checks read the text a character at a time, which for a photograph takes a second.
        if not isinstance(data, str):
            self.validate_empty_values(data)
            self.fail("invalid")
        if data.startswith("data:"):
            data = data.partition(",")[2]
        try:
            content = base64.b64decode("".join(data.split()), validate=True)
        except (binascii.Error, ValueError):
            raise serializers.ValidationError(_("This is not base64.")) from None
        check_example_size(len(content))
        return to_picture(decode_example(io.BytesIO(content)))


class ExampleClause(Clause):
    item = ItemId(required=False, help_text="The example, as an item's id.")
    frame = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=30_000,
        help_text="Which of a shot's key frames; 0 is the middle one.",
    )
    image = Base64Picture(required=False, help_text="The example, as a picture file in base64.")
    upload = serializers.CharField(
        required=False, max_length=32, help_text="The example, as an upload's token."
    )
    box = BoxField(required=False, help_text="The part of the example to use: [x, y, width, height].")

    # False in a clause that can be asked in another way too, and checks that itself.
    needs_example: ClassVar[bool] = True
    _example: Example | None = None

    def validate_upload(self, token: str) -> Upload:
        upload = Upload.objects.live().filter(token=token).first()
        if upload is None:
            raise serializers.ValidationError(_("That upload has expired. Upload the picture again."))
        return upload

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = [name for name in SOURCES if name in attrs]
        if len(given) > 1:
            raise serializers.ValidationError(
                {given[1]: _("Give one example: an item, an image or an upload.")}
            )
        if not given and (self.needs_example or "box" in attrs):
            raise serializers.ValidationError({"item": _("Give an example: an item, an image or an upload.")})
        return attrs

    @property
    def has_example(self) -> bool:
        return any(name in self.validated_data for name in SOURCES)

    def example(self, scope: Scope) -> Example:
        """One search may run a clause several times, and describes its example once."""
        if self._example is None or self._example.scope.visible is not scope.visible:
            self._example = self._new_example(scope.whole)
        return self._example

    def _new_example(self, scope: Scope) -> Example:
        given = self.validated_data
        if "item" in given:
            return Example.of_item(scope, given["item"], given.get("box"), given.get("frame", 0))
        if upload := given.get("upload"):
            return Example(
                scope, lambda: stored_picture(upload.token, upload.width, upload.height), given.get("box")
            )
        return Example(scope, lambda: given["image"], given.get("box"))

    def example_url(self, size: str) -> str:
        given = self.validated_data
        if "item" in given:
            return reverse("still", args=[given["item"], given.get("frame", 0), size])
        return reverse("upload", args=[given["upload"].token, size]) if "upload" in given else ""
