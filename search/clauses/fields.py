"""Fields that several clauses share."""

import math
import re
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from features.vision.geometry import Box
from search.errors import BadQuery

MAX_ID = 2**63 - 1
# Boxes come rounded to a few digits, so their far edge may fall a little outside.
EDGE_SLACK = 0.002


class Strict(serializers.Serializer):
    """A serializer that refuses unknown fields: a misspelt one would otherwise change the answer silently."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (
            unknown := next((key for key in data if key not in self.fields), None)
        ):
            cause = _("There is no such field. The fields are: %s.") % ", ".join(self.fields)
            raise serializers.ValidationError({unknown[:100]: [cause]})
        return super().to_internal_value(data)

    def check(self, path: str = "") -> None:
        """Validate, and raise BadQuery for the first fault."""
        if self.is_valid():
            return
        names, errors = [path], self.errors
        while not isinstance(errors, str):
            entries = errors.items() if isinstance(errors, Mapping) else enumerate(errors)
            name, errors = next((name, inner) for name, inner in entries if inner)
            if not isinstance(errors, str) and name != "non_field_errors":
                names.append(str(name))
        raise BadQuery(".".join(filter(None, names)) or "body", errors)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(value):
            self.fail("invalid")
        return value


class ItemId(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **options)


class Color(serializers.CharField):
    """#rrggbb or #rgb, in either case, read as (red, green, blue)."""

    def to_internal_value(self, data: Any) -> Any:
        found = re.fullmatch(r"#?((?:[0-9a-fA-F]{3}){1,2})", super().to_internal_value(data))
        if not found:
            raise serializers.ValidationError(_('A color is written like "#3366cc".'))
        return tuple(
            bytes.fromhex(found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1]))
        )

    def run_validators(self, value: Any) -> None:
        """CharField's validators are for text, which the value no longer is."""


def css_color(color: tuple[int, int, int]) -> str:
    return f"#{bytes(color).hex()}"


class BoxField(serializers.ListField):
    """[x, y, width, height], as fractions of the picture."""

    child = Number()

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, list) or len(data) != 4:
            raise serializers.ValidationError(_("A box is [x, y, width, height]."))
        x, y, width, height = super().to_internal_value(data)
        if width <= 0 or height <= 0:
            raise serializers.ValidationError(_("The box has no area."))
        if min(x, y) < 0 or max(x, y) >= 1 or max(x + width, y + height) > 1 + EDGE_SLACK:
            raise serializers.ValidationError(
                _("The box must lie inside the picture, in fractions from 0 to 1.")
            )
        return Box(x, y, min(width, 1 - x), min(height, 1 - y))
