from typing import Any

from django import template

from search.portal import state

register = template.Library()


@register.simple_tag
def search_url(**clause: Any) -> str:
    """{% search_url type="similar" item=item.pk %}"""
    return state.search_url(**clause)
