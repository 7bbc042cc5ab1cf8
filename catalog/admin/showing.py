"""How items, collections and differences are shown at the desk."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from catalog import rights
from catalog.curation.edits import field_label
from catalog.models import Collection, Item, State
from catalog.models.curation import Deed

SHOWN_LENGTH = 300


def short(text: str, length: int = 120) -> str:
    return text if len(text) <= length else Truncator(text).chars(length)


def thumbnail(item: Item) -> str:
    return format_html('<img class="thumbnail" src="{}" alt="" loading="lazy">', item.thumbnail_url)


def pictured(item: Item) -> str:
    return format_html('<span class="pictured">{}{}</span>', thumbnail(item), short(str(item)))


def item_link(item: Item) -> str:
    return format_html(
        '<a href="{}">{}</a>', reverse("admin:catalog_item_change", args=[item.pk]), pictured(item)
    )


def moment(time: datetime) -> str:
    return format_html('<time datetime="{}">{}</time>', time.isoformat(), f"{localtime(time):%Y-%m-%d %H:%M}")


def doer(deed: Deed) -> str:
    return deed.who or _("the shell")


def state_badge(item: Item) -> str:
    return format_html('<span class="badge {}">{}</span>', item.state, State(item.state).label)


def shown_value(name: str, value: Any) -> str:
    if name == "state":
        return str(State(value).label)
    return short(rights.label(value) if isinstance(value, str) else "; ".join(value), SHOWN_LENGTH)


def difference_list(before: dict[str, Any], after: dict[str, Any]) -> str:
    def marked(tag: str, meaning: str, name: str, values: dict[str, Any]) -> str:
        if not values.get(name):
            return ""
        markup = '<{0}><span class="visually-hidden">{1} </span>{2}</{0}>'
        return format_html(markup, tag, meaning, shown_value(name, values[name]))

    rows = (
        (field_label(name), marked("del", _("was"), name, before), marked("ins", _("now"), name, after))
        for name in before | after
    )
    lines = format_html_join("", "<div><b>{}</b> {} {}</div>", rows)
    return format_html('<div class="difference">{}</div>', lines)


def collection_choices() -> list[tuple[int, str]]:
    return [(each.pk, "\u2003" * depth + each.name) for each, depth in Collection.objects.tree()]


class CollectionField(forms.ModelChoiceField):
    """A choice among the collections, each below its parent."""

    def __init__(self, blank: Any, **options: Any) -> None:
        super().__init__(Collection.objects.all(), required=False, **options)
        self.choices = lambda: [("", blank), *collection_choices()]


@dataclass(frozen=True)
class Tile:
    """An item in a grid from which a librarian picks."""

    item: Item
    ticked: bool = False
    note: str = ""
