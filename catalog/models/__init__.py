from catalog.models.changes import Change
from catalog.models.files import Failure, Media, Original, Source
from catalog.models.items import Collection, Item, State, Still
from catalog.models.keywords import ItemKeyword, Keyword
from catalog.models.thesaurus import Concept, ConceptName, ItemTerm, Reading, WordSense
from catalog.models.videos import Stage, Video

__all__ = [
    "Change",
    "Collection",
    "Concept",
    "ConceptName",
    "Failure",
    "Item",
    "ItemKeyword",
    "ItemTerm",
    "Keyword",
    "Media",
    "Original",
    "Reading",
    "Source",
    "Stage",
    "State",
    "Still",
    "Video",
    "WordSense",
]
