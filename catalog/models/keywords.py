"""The words that describe items."""

from collections.abc import Mapping

from django.db import models

from catalog.models.changes import editing
from catalog.models.items import Item

KEYWORD_LENGTH = 200


class Keyword(models.Model):
    text = models.CharField(max_length=KEYWORD_LENGTH, unique=True)

    class Meta:
        ordering = ["text"]

    def __str__(self) -> str:
        return self.text


class ItemKeyword(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="item_keywords")
    keyword = models.ForeignKey(Keyword, models.CASCADE)
    weight = models.FloatField(default=1.0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "keyword"], name="one_keyword_an_item")]

    def __str__(self) -> str:
        return str(self.keyword)


def add_keywords(item: Item, keywords: Mapping[str, float]) -> None:
    """Give an item those of the weighted keywords that it lacks."""
    with editing():
        for text, weight in keywords.items():
            keyword, _ = Keyword.objects.get_or_create(text=text[:KEYWORD_LENGTH])
            ItemKeyword.objects.get_or_create(item=item, keyword=keyword, defaults={"weight": weight})


def keywords_of(item_ids: list[int]) -> dict[int, list[str]]:
    """Each item's keywords, weightiest first."""
    found: dict[int, list[str]] = {item_id: [] for item_id in item_ids}
    rows = ItemKeyword.objects.filter(item_id__in=item_ids).order_by("-weight", "pk")
    for item_id, text in rows.values_list("item_id", "keyword__text"):
        found[item_id].append(text)
    return found
