"""The keywords that describe items, and a librarian's decisions about them."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models.changes import changed, editing
from catalog.models.items import Item
from catalog.models.thesaurus import TERM_LENGTH, ItemTerm, read_again
from catalog.words import folding

NO_SENSE = "none"
USABLE = models.Q(is_banned=False, merged_into=None)


def tidied(text: str) -> str:
    return " ".join(text.split())[:TERM_LENGTH].strip()


def keyword_key(text: str) -> str:
    """What makes two texts the same keyword: its `caseless` field."""
    return tidied(text).casefold()


class Keyword(models.Model):
    """Spellings that differ only in case are one keyword. Saving it carries out a ban or a merger."""

    text = models.CharField(max_length=TERM_LENGTH)
    caseless = models.TextField(unique=True, editable=False)
    key = models.TextField(db_index=True, editable=False)
    sense = models.CharField(
        max_length=100,
        blank=True,
        help_text=_("What this word means in every item's keywords, title and description."),
    )
    merged_into = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="variants",
        limit_choices_to=USABLE,
        help_text=_("Items get that keyword instead, now and later. A search for this one still finds them."),
    )
    is_banned = models.BooleanField(
        _("banned"),
        default=False,
        help_text=_("Takes it off every item and keeps it off new ones. Lifting the ban puts it back."),
    )
    # The weight that it had on each item, by item id, when it was banned.
    taken_from = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ["caseless"]

    def __str__(self) -> str:
        return self.text

    def save(self, *args: Any, **kwargs: Any) -> None:
        former = Keyword.objects.filter(pk=self.pk).first()
        self._spell()
        with editing():
            super().save(*args, **kwargs)
            if self.is_banned or self.merged_into or self.taken_from:
                self._move_links()
            for keyword in filter(None, (former, self)):
                keyword._announce()

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        with editing():
            self._announce()
            return super().delete(*args, **kwargs)

    @property
    def preferred(self) -> "Keyword":
        return self.merged_into or self

    def clean(self) -> None:
        self._spell()
        if Keyword.objects.filter(caseless=self.caseless).exclude(pk=self.pk).exists():
            raise ValidationError(
                {"text": _("This keyword exists. To join the two, merge one into the other.")}
            )
        if self.merged_into and self.merged_into == self:
            raise ValidationError({"merged_into": _("A keyword cannot be merged into itself.")})

    def _spell(self) -> "Keyword":
        self.text = tidied(self.text)
        self.caseless, self.key = keyword_key(self.text), folding.key(self.text)
        return self

    def _announce(self) -> None:
        if self.sense:
            read_again(ItemTerm.objects.filter(key=self.key))
        changed(ItemKeyword.objects.filter(keyword=self.preferred).values_list("item", flat=True))

    def _move_links(self) -> None:
        links = ItemKeyword.objects.filter(keyword=self)
        weights = self.taken_from | {
            str(item): weight for item, weight in links.values_list("item", "weight")
        }
        links.delete()
        self.taken_from = weights if self.is_banned else {}
        Keyword.objects.filter(pk=self.pk).update(taken_from=self.taken_from)
        if not self.is_banned:
            self.variants.update(merged_into=self.preferred)
            ItemKeyword.objects.bulk_create(
                [
                    ItemKeyword(item_id=item, keyword=self.preferred, weight=weights[str(item)])
                    for item in Item.objects.only("pk").in_bulk(map(int, weights))
                ],
                ignore_conflicts=True,
            )


class ItemKeyword(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="item_keywords")
    keyword = models.ForeignKey(Keyword, models.CASCADE, limit_choices_to=USABLE)
    weight = models.FloatField(default=1.0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "keyword"], name="one_keyword_an_item")]

    def __str__(self) -> str:
        return str(self.keyword)


def keyword_ids(texts: Iterable[str]) -> dict[str, int]:
    """The id of the keyword that items get for each text, made if it is new. Banned texts are left out."""
    spelled = {text: Keyword(text=text)._spell() for text in texts if text.strip()}
    keys = {keyword.caseless for keyword in spelled.values()}
    keywords = Keyword.objects.select_related("merged_into").order_by()
    held = keywords.in_bulk(keys, field_name="caseless")
    if missing := [keyword for keyword in spelled.values() if keyword.caseless not in held]:
        Keyword.objects.bulk_create(missing, ignore_conflicts=True)
        held |= keywords.in_bulk(keys - held.keys(), field_name="caseless")
    found = {text: held[keyword.caseless] for text, keyword in spelled.items()}
    return {
        text: one.preferred.pk
        for text, one in found.items()
        if not (one.is_banned or one.preferred.is_banned)
    }


def add_keywords(item: Item, keywords: Mapping[str, float]) -> None:
    """Give an item those of the weighted keywords that it lacks, as librarians have merged and banned them."""
    with editing() as edited:
        ids = keyword_ids(keywords)
        links = [ItemKeyword(item=item, keyword_id=ids[text], weight=keywords[text]) for text in ids]
        if ItemKeyword.objects.bulk_create(links, ignore_conflicts=True):
            edited.add(item.pk)


def weighted_keywords_of(item_ids: list[int]) -> dict[int, dict[str, float]]:
    """Each item's keywords with their weights, weightiest first."""
    found: dict[int, dict[str, float]] = {item_id: {} for item_id in item_ids}
    rows = ItemKeyword.objects.filter(item_id__in=item_ids).order_by("-weight", "pk")
    for item_id, text, weight in rows.values_list("item_id", "keyword__text", "weight"):
        found[item_id][text] = weight
    return found


def keywords_of(item_ids: list[int]) -> dict[int, list[str]]:
    """Each item's keywords, weightiest first."""
    return {item_id: list(keywords) for item_id, keywords in weighted_keywords_of(item_ids).items()}
