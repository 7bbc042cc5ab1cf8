from typing import Any

from django import template

from catalog.models import Item

register = template.Library()


@register.inclusion_tag("admin/desk/semantic_panel.html")
def semantic_panel() -> dict[str, Any]:
    from cbird_site.desk.suggestions import status

    return status()


@register.inclusion_tag("admin/desk/item_suggestions.html", takes_context=True)
def item_suggestions(context: template.RequestContext, item: Item) -> dict[str, Any]:
    waiting = item.suggestions.open().select_related("keyword").order_by("-score")
    return {"item": item, "suggestions": waiting[:12], "perms": context["perms"]}
