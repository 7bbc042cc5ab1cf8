"""Catalogue facts."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from catalog import rights
from catalog.dates import Period, parse_period
from catalog.models import Collection, Concept, Item, ItemTerm, Media
from catalog.words.folding import fold
from search.clauses.base import Clause, Kind
from search.clauses.fields import ItemId
from search.hits import Hits
from search.library import Scope
from search.selection import among

_FEW = 200  # with one item in so many left, it is quicker to ask about those alone


class PeriodField(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        is_year = text.removeprefix("-").isdecimal() and len(text) <= 5
        period = Period.of_years(int(text), int(text)) if is_year else parse_period(text)
        if period is None:
            raise serializers.ValidationError(_("A date is written like 1889, 1889-06 or 1889-06-18."))
        return period


class Filter(Clause):
    """Items whose record fits every field given. With no field, all items."""

    kind = Kind.SET

    collection = serializers.CharField(required=False, max_length=200, help_text="A collection's name or id.")
    media = serializers.ChoiceField(
        Media.values, required=False, error_messages={"invalid_choice": "The media must be image or video."}
    )
    video = ItemId(required=False, help_text="A shot's id, for all the shots of its video.")
    date_from = PeriodField(
        required=False, max_length=100, help_text="Items that may date from then or later."
    )
    date_to = PeriodField(
        required=False, max_length=100, help_text="Items that may date from then or earlier."
    )
    creator = serializers.CharField(
        required=False, max_length=1000, help_text="A part of the creator's name."
    )
    rights = serializers.CharField(
        required=False, max_length=1000, help_text="A part of the rights statement."
    )
    exact = serializers.BooleanField(
        default=False, help_text="`creator` and `rights` must be the whole text, as it is written."
    )
    concept = serializers.CharField(
        required=False,
        max_length=1000,
        help_text="A word such as dog, or a concept's name such as dog.n.01. Narrower concepts fit too.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if {"date_from", "date_to"} <= attrs.keys() and attrs["date_from"].earliest > attrs["date_to"].latest:
            raise serializers.ValidationError({"date_to": _("The period ends before it starts.")})
        return super().validate(attrs)

    def score(self, scope: Scope) -> Hits:
        items = scope.items
        for rows, field in self._selections():
            if len(items) < len(scope.visible) // _FEW:
                rows = among(rows, items, field)
            ids = scope.library.selected(rows.values_list(field))
            items = ids[scope.allows(ids)]
            scope = scope.narrowed(items)
        return Hits.of_set(items)

    def _selections(self) -> Iterator[tuple[QuerySet[Any], str]]:
        """Rows, and their field that names an item. Each table is asked alone: a join would cost ten times more."""
        given = self.validated_data
        if "collection" in given:
            collection = Collection.objects.named(given["collection"])
            yield (collection.memberships(), "item") if collection else (Item.objects.none(), "pk")
        if "concept" in given:
            yield ItemTerm.objects.under(Concept.objects.called(given["concept"])), "item"
        if conditions := self._conditions():
            yield Item.objects.filter(*conditions), "pk"

    def _conditions(self) -> list[Q]:
        given, conditions = self.validated_data, []
        if "media" in given:
            conditions.append(Q(original__media=given["media"]))
        if "video" in given:
            conditions.append(Q(original__items=given["video"]))
        if "date_from" in given:
            conditions.append(Q(latest__gte=given["date_from"].earliest))
        if "date_to" in given:
            conditions.append(Q(earliest__lte=given["date_to"].latest))
        for name in given.keys() & {"creator", "rights"}:
            part = Q(**{f"text__folded_{name}__contains": fold(given[name])})
            if name == "rights":
                part |= rights.condition(given[name])
            conditions.append(Q(**{name: given[name]}) if given["exact"] else part)
        return conditions

    def summary(self) -> str:
        given = dict(self.initial_data)
        if "rights" in given:
            given["rights"] = rights.label(given["rights"])
        phrases = {
            "collection": _("In %s"),
            "date_from": _("From %s"),
            "date_to": _("Until %s"),
            "creator": _("By %s"),
            "rights": _("Rights: %s"),
        }
        parts = [phrase % given[name] for name, phrase in phrases.items() if name in given]
        if "concept" in given:
            named = Concept.objects.filter(name=given["concept"]).public().first()
            parts.append(_("Concept: %s") % (named or given["concept"]))
        if "video" in given:
            shot = Item.objects.published().filter(pk=self.validated_data["video"]).first()
            parts.append(_("Shots of %s") % (shot or given["video"]))
        if "media" in given:
            parts.append(_("Videos") if given["media"] == Media.VIDEO else _("Pictures"))
        return ", ".join(parts) or _("Everything")
