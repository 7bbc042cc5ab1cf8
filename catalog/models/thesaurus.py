"""The library's concepts, and the terms by which each item has them."""

from collections.abc import Iterable
from urllib.parse import quote

from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models.changes import editing
from catalog.models.items import Item, State
from catalog.words import folding

TERM_LENGTH = 200
# A keyword or term of at least this weight says what an item is about. A lighter one is only mentioned.
SUBJECT_WEIGHT = 0.5


def spellings(text: str) -> set[str]:
    """The keys of `ConceptName` that a text may stand for: "glasses" is also "glass", but not the reverse."""
    words = folding.words(text)
    return {" ".join([*words[:-1], last]) for word in words[-1:] for last in (word, folding.singular(word))}


class ConceptQuerySet(models.QuerySet["Concept"]):
    def called(self, text: str) -> "ConceptQuerySet":
        """The concept with this exact name, such as dog.n.01, or those that this word means."""
        meant = ConceptName.objects.filter(key__in=spellings(text)).values("concept")
        return self.filter(models.Q(name=text) | models.Q(pk__in=meant))

    def public(self) -> "ConceptQuerySet":
        """Those that a published item has. No other may be shown to a visitor."""
        terms = ItemTerm.objects.published().filter(concept__lineage=models.OuterRef("pk"))
        return self.filter(models.Exists(terms))


class Concept(models.Model):
    """A WordNet synset that some item has or lies under, or a term of the librarians' own."""

    name = models.CharField(max_length=TERM_LENGTH + 20, unique=True, editable=False)
    label = models.CharField(max_length=TERM_LENGTH)
    definition = models.TextField(blank=True)
    is_own = models.BooleanField(_("the library's own"), default=True, editable=False)
    # Browsing follows `parent`, which skips abstract levels. Searching follows `lineage`, which is the
    # concept itself and everything broader, by every way up.
    is_browsable = models.BooleanField(default=True, editable=False)
    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, related_name="children", verbose_name=_("broader")
    )
    lineage = models.ManyToManyField("self", symmetrical=False, editable=False, related_name="kinds")

    objects = ConceptQuerySet.as_manager()

    class Meta:
        ordering = ["label", "name"]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return f"/concepts/{quote(self.name)}/"

    def path(self) -> list["Concept"]:
        """From the top of its branch down to the concept itself."""
        return [*self.parent.path(), self] if self.parent else [self]


class ConceptName(models.Model):
    """A word that means a concept to someone who types it. `key` is folded, and keeps a plural."""

    concept = models.ForeignKey(Concept, models.CASCADE, related_name="names")
    text = models.CharField(max_length=TERM_LENGTH)
    key = models.TextField(db_index=True)

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, concept: Concept, texts: Iterable[str]) -> list["ConceptName"]:
        by_key = {" ".join(folding.words(text)): text for text in reversed(list(texts))}
        return [cls(concept=concept, text=text, key=key) for key, text in by_key.items() if key]


class ItemTermQuerySet(models.QuerySet["ItemTerm"]):
    def published(self) -> "ItemTermQuerySet":
        return self.filter(item__state=State.PUBLISHED)

    def under(self, concepts: Iterable[Concept] | Iterable[int]) -> "ItemTermQuerySet":
        """Those that mean one of the concepts, or anything narrower."""
        kinds = Concept.lineage.through.objects.filter(to_concept__in=concepts)
        return self.filter(concept__in=kinds.values("from_concept"))


class ItemTerm(models.Model):
    """A word, compound or name in an item's record, and what it means there.

    These rows are derived from the record, except for the concept of one that a librarian has corrected.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="terms", editable=False)
    text = models.CharField(_("word"), max_length=TERM_LENGTH, editable=False)
    key = models.TextField(db_index=True, editable=False)
    weight = models.FloatField(editable=False)
    concept = models.ForeignKey(Concept, models.SET_NULL, null=True, related_name="terms", editable=False)
    is_corrected = models.BooleanField(_("corrected"), default=False, editable=False)

    objects = ItemTermQuerySet.as_manager()

    def __str__(self) -> str:
        return self.text


class WordSense(ItemTerm):
    """The terms as the admin shows them. Under their own name, deleting an item would need leave for each."""

    class Meta:
        proxy = True
        verbose_name = _("word sense")


class Reading(models.Model):
    """A digest of the words from which an item's terms were drawn, so that other edits skip that work."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True)
    digest = models.CharField(max_length=64)
    version = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return self.digest


def read_again(terms: ItemTermQuerySet) -> None:
    """Have the items with these terms read afresh, after a change to the thesaurus."""
    with editing() as changed:
        changed.update(terms.values_list("item", flat=True))
        Reading.objects.filter(item__in=terms.values("item")).delete()
