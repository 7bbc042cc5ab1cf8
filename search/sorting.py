"""Results in the order of their dates."""

import numpy as np
from django.db.models import F, OrderBy, TextChoices
from django.utils.translation import gettext_lazy as _

from catalog.models import Item
from search.selection import among

# To look an item up by its id costs about as much as to pass so many in the index of dates.
_LOOK_UP = 8


class Sort(TextChoices):
    RELEVANCE = "relevance", _("Best match")
    OLDEST = "oldest", _("Oldest")
    NEWEST = "newest", _("Newest")


_ORDERS: dict[str, tuple[OrderBy, str]] = {
    Sort.OLDEST: (F("earliest").asc(nulls_last=True), "pk"),
    Sort.NEWEST: (F("latest").desc(nulls_last=True), "-pk"),
}


def by_date(items: np.ndarray, sort: str, count: int) -> np.ndarray:
    """The first `count` of these ids in that order. Those with no date come last."""
    dated = Item.objects.order_by(*_ORDERS[sort]).values_list("pk", flat=True)
    passed = _LOOK_UP * count
    while passed < _LOOK_UP * len(items):
        first = np.fromiter(dated[:passed], np.int64)
        if len(found := first[np.isin(first, items, kind="table")]) >= count or len(first) < passed:
            return found[:count]
        passed *= _LOOK_UP
    return np.fromiter(among(dated, items)[:count], np.int64)
