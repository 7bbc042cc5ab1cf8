from django.db import models

from catalog.models import Item


class ItemText(models.Model):
    """An item's words as folded tokens. The database's full-text index is built over this table."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="text")
    title = models.TextField()
    keywords = models.TextField()
    minor_keywords = models.TextField()
    creator = models.TextField()
    description = models.TextField()
    other = models.TextField()
    concepts = models.TextField()
    minor_concepts = models.TextField()
    # Not in the index. The filter looks for a part of these, and SQLite's LIKE ignores only ASCII case.
    folded_creator = models.TextField()
    folded_rights = models.TextField()

    def __str__(self) -> str:
        return self.title


# How much a word counts in each indexed column.
COLUMN_WEIGHTS = {
    "title": 12.0,
    "keywords": 8.0,
    "minor_keywords": 1.0,
    "creator": 8.0,
    "description": 1.0,
    "other": 0.7,
    "concepts": 0.6,
    "minor_concepts": 0.1,
}
# Folding leaves neither sign in a text, so nobody can type one of these tokens.
PHRASE_BREAK = " ¦ "


def concept_token(concept_id: int) -> str:
    return f"§{concept_id}"
