"""The list of clauses. Each is imported only when a query uses it."""

from typing import TYPE_CHECKING

from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from search.clauses.base import Clause
    from search.indexes.segment import DerivedIndex

CLAUSES = {
    "all": "conjunction.All",
    "any": "logic.AnyOf",
    "not": "logic.Not",
    "filter": "filter.Filter",
    "keywords": "keywords.Keywords",
    "text": "text.Text",
    "words": "words.Words",
    "color_histogram": "color.ColorHistogram",
    "color_amounts": "color.ColorAmounts",
    "color_layout": "color.ColorLayout",
    "texture": "texture.Texture",
    "illumination": "illumination.Illumination",
    "similar": "similar.Similar",
    "regions": "regions.RegionsClause",
    "object": "objects.ObjectClause",
    "copies": "objects.Copies",
}


def clause_class(name: str) -> type["Clause"]:
    return import_string(f"{__name__}.{CLAUSES[name]}")


def derived_indexes() -> list["DerivedIndex"]:
    return list(dict.fromkeys(index for name in CLAUSES for index in clause_class(name).indexes))
