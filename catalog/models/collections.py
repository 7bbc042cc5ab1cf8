"""Named sets of items, which may lie inside each other."""

from collections import defaultdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.records import clean_name

COLLECTION_NAME_LENGTH = 200


class CollectionQuerySet(models.QuerySet["Collection"]):
    def named(self, name: str) -> "Collection | None":
        """The collection with this name, in any letter case, or else with this id."""
        found = self.filter(name=name).first() or self.filter(name__iexact=name).first()
        return found or (self.filter(pk=int(name)).first() if name.isdecimal() else None)

    def tree(self) -> list[tuple["Collection", int]]:
        """The collections, each after its parent and with its depth."""
        children: dict[int | None, list[Any]] = defaultdict(list)
        for collection in self:
            children[collection.parent_id].append(collection)
        found: list[tuple[Collection, int]] = []
        waiting = [(child, 0) for child in reversed(children[None])]
        while waiting:
            collection, depth = waiting.pop()
            found.append((collection, depth))
            waiting += [(child, depth + 1) for child in reversed(children[collection.pk])]
        return found


class Collection(models.Model):
    """A named set of items. It also holds, for searching and browsing, those of the collections inside it."""

    name = models.CharField(max_length=COLLECTION_NAME_LENGTH, unique=True)
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="children", verbose_name=_("part of")
    )
    description = models.TextField(blank=True)

    objects = CollectionQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = clean_name(self.name)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.name = clean_name(self.name)
        if Collection.objects.filter(name__iexact=self.name).exclude(pk=self.pk).exists():
            raise ValidationError({"name": _("There is a collection with this name already.")})
        if self.pk and self.parent_id in self.family():
            raise ValidationError(
                {"parent": _("A collection cannot be a part of itself or of its own parts.")}
            )

    def memberships(self) -> models.QuerySet[Any]:
        """The rows that put an item into it, or into a collection below it."""
        return Collection.items.through.objects.filter(collection__in=self.family())

    def family(self) -> list[int]:
        """Its id, and those of all the collections below it."""
        found, level = {self.pk}, {self.pk}
        while level := set(Collection.objects.filter(parent__in=level).values_list("pk", flat=True)) - found:
            found |= level
        return sorted(found)
