from django import template

from catalog.models import Concept, Item
from search.words import browsing

register = template.Library()


@register.simple_tag
def largest_branches(count: int) -> list[browsing.Branch]:
    return browsing.level(None).branches[:count]


@register.simple_tag
def concepts_of(item: Item) -> list[Concept]:
    return browsing.concepts_of(item)
