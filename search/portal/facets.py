"""Ways to narrow a search, each with the number of results that it would leave."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from catalog import rights
from catalog.models import Collection, Item, Media
from catalog.models.items import ItemQuerySet
from search.engine import search
from search.errors import BadQuery
from search.portal.results import fault_page
from search.portal.state import SearchState
from search.portal.videos import OnePerVideo
from search.selection import among, sample_of

MOST_VALUES = 8
MOST_COUNTED = 5000  # of more results, a sample of this size is counted

# A value's label, the filter that picks it, and its count.
Value = tuple[str, dict[str, Any], int]


@dataclass(frozen=True)
class Facet:
    name: str
    values: list[tuple[str, str, str]]


@require_safe
def facets(request: HttpRequest) -> HttpResponse:
    """A page of its own without JavaScript; otherwise the results page fetches it when asked."""
    try:
        state = SearchState.parse(request.GET)
        found = search(OnePerVideo(state), limit=0, sort=state.sort).found
    except BadQuery as error:
        return fault_page(request, "portal/facets.html", {}, error)
    counted = sample_of(found, MOST_COUNTED)
    items = among(Item.objects.order_by(), counted)
    groups = {
        _("Collection"): _collections(items),
        _("Date"): _periods(items),
        _("Creator"): _texts(items, "creator"),
        _("Rights"): _texts(items, "rights", rights.label),
        _("Kind"): _media(items),
    }
    shown = []
    for name, values in groups.items():
        links = [
            (
                label,
                state.adding({"type": "filter", **fields}).url(),
                _scaled(count, len(counted), len(found)),
            )
            for label, fields, count in values
            if 0 < count < len(counted)
        ]
        if links:
            shown.append(Facet(name, links))
    return render(request, "portal/facets.html", {"state": state, "facets": shown})


def _scaled(count: int, counted: int, found: int) -> str:
    if counted == found:
        return f"{count:,}"
    return _("about %s") % f"{float(f'{count * found / counted:.2g}'):,.0f}"


def _commonest(items: QuerySet[Item], field: str) -> list[tuple[Any, int]]:
    counted = items.filter(**{f"{field}__gt": ""}).values_list(field).annotate(count=Count("pk"))
    return list(counted.order_by("-count", field)[:MOST_VALUES])


def _collections(items: ItemQuerySet) -> Iterator[Value]:
    names = [name for name, _count in _commonest(items, "collections__name")]
    # A collection counts the items of those inside it too, as the filter does.
    for collection in Collection.objects.filter(Q(name__in=names) | Q(children__name__in=names)).distinct():
        inside = items.filter(collections__in=collection.family()).aggregate(count=Count("pk", distinct=True))
        yield collection.name, {"collection": collection.name}, inside["count"]


def _texts(items: QuerySet[Item], field: str, label: Callable[[str], str] = str) -> Iterator[Value]:
    return ((label(text), {field: text, "exact": True}, count) for text, count in _commonest(items, field))


def _media(items: QuerySet[Item]) -> Iterator[Value]:
    return (
        (str(Media(kind).label), {"media": kind}, count)
        for kind, count in _commonest(items, "original__media")
    )


def _periods(items: QuerySet[Item]) -> Iterator[Value]:
    """Round periods that span the results. An uncertain date counts in each that it touches, as in the filter."""
    span = items.aggregate(first=Min("earliest"), last=Max("latest"))
    if span["first"] is None:
        return
    first, last = (min(max(span[end] // 10_000, -9999), 9999) for end in ("first", "last"))
    step = next(
        step for step in (1, 10, 25, 50, 100, 500, 1000, 5000) if last // step - first // step < MOST_VALUES
    )
    periods = [(start, start + step - 1) for start in range(first // step * step, last + 1, step)]
    counts = items.aggregate(
        **{
            f"period_{number}": Count(
                "pk", filter=Q(latest__gte=start * 10_000, earliest__lt=(end + 1) * 10_000)
            )
            for number, (start, end) in enumerate(periods)
        }
    )
    for (start, end), count in zip(periods, counts.values(), strict=True):
        yield f"{start}–{end}" if step > 1 else str(start), {"date_from": start, "date_to": end}, count
