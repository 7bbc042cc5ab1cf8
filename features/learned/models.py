"""Keywords that the model suggests. They are no part of an item's record until a librarian accepts them."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models import Item, ItemKeyword, Keyword


class KeywordVector(models.Model):
    """A keyword as SigLIP reads it. It has been compared with the learned features up to the id `through`."""

    keyword = models.OneToOneField(Keyword, models.CASCADE, primary_key=True, related_name="vector")
    text = models.TextField()
    version = models.PositiveIntegerField()
    code = models.BinaryField()
    through = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.text


class SuggestionQuerySet(models.QuerySet["Suggestion"]):
    def open(self) -> "SuggestionQuerySet":
        held = ItemKeyword.objects.filter(item=models.OuterRef("item"), keyword=models.OuterRef("keyword"))
        return self.filter(
            ~models.Exists(held), settled=False, keyword__is_banned=False, keyword__merged_into=None
        )


class Suggestion(models.Model):
    """One that is `settled` was accepted or dismissed, and is not made again."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="suggestions", db_index=False)
    keyword = models.ForeignKey(Keyword, models.CASCADE, related_name="suggestions")
    score = models.FloatField(db_index=True)
    settled = models.BooleanField(default=False)

    objects = SuggestionQuerySet.as_manager()

    class Meta:
        verbose_name = _("suggested keyword")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["item", "keyword"], name="one_suggestion_a_keyword")]

    def __str__(self) -> str:
        return str(self.keyword)
