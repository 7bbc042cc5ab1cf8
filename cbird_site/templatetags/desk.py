from typing import Any

from django import template

register = template.Library()


@register.inclusion_tag("admin/desk/dashboard.html", takes_context=True)
def dashboard(context: template.RequestContext) -> dict[str, Any]:
    from cbird_site.desk.dashboard import panels

    return {"perms": context["perms"], **panels()}
