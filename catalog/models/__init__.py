from catalog.models.changes import Change
from catalog.models.files import Failure, Media, Original, Source
from catalog.models.items import Collection, Item, State, Still
from catalog.models.keywords import ItemKeyword, Keyword

__all__ = [
    "Change",
    "Collection",
    "Failure",
    "Item",
    "ItemKeyword",
    "Keyword",
    "Media",
    "Original",
    "Source",
    "State",
    "Still",
]
