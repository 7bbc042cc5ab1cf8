from catalog.models.audits import Audit
from catalog.models.changes import Change
from catalog.models.collections import Collection
from catalog.models.curation import BarredAddress, Batch, Duplicate, Revision, Step, Tombstone
from catalog.models.feed import FeedEntry
from catalog.models.files import Failure, Media, Original, Source
from catalog.models.items import Item, State, Still
from catalog.models.keywords import ItemKeyword, Keyword
from catalog.models.thesaurus import Concept, ConceptName, ItemTerm, Reading, WordSense
from catalog.models.tokens import ApiToken
from catalog.models.videos import Stage, Video

__all__ = [
    "ApiToken",
    "Audit",
    "BarredAddress",
    "Batch",
    "Change",
    "Collection",
    "Concept",
    "ConceptName",
    "Duplicate",
    "Failure",
    "FeedEntry",
    "Item",
    "ItemKeyword",
    "ItemTerm",
    "Keyword",
    "Media",
    "Original",
    "Reading",
    "Revision",
    "Source",
    "Stage",
    "State",
    "Step",
    "Still",
    "Tombstone",
    "Video",
    "WordSense",
]
