"""Pairs of items that look like copies, gathered into the groups that a librarian decides on."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from catalog.curation import roles
from catalog.curation.roles import Actor
from catalog.models import Item, State
from catalog.models.curation import Duplicate

LARGEST_GROUP = 24


def record_pairs(pairs: Iterable[tuple[int, int]]) -> None:
    """A pair that is known already stays as it was, settled or not."""
    rows = [Duplicate(older_id=min(pair), newer_id=max(pair)) for pair in pairs]
    Duplicate.objects.bulk_create(rows, ignore_conflicts=True)


def open_pairs() -> QuerySet[Duplicate]:
    """A merge needs no verdict of its own: it withdraws the copies, and undoing it brings their pairs back."""
    pairs = Duplicate.objects.filter(settled=False)
    return pairs.exclude(older__state=State.WITHDRAWN).exclude(newer__state=State.WITHDRAWN)


def groups(most: int, after: int = 0) -> tuple[list[list[Item]], int | None]:
    """The first groups from the pairs after this one, each with its largest picture first, and where to go on."""
    found: list[set[int]] = []
    following = None
    for pk, *pair in (
        open_pairs().filter(pk__gt=after).order_by("pk").values_list("pk", "older", "newer")[:2000]
    ):
        if not any(group.issuperset(pair) for group in found):
            if len(found) == most:
                following = pk - 1
                break
            found.append(_linked(set(pair)))
    items = Item.objects.select_related("original").in_bulk(set().union(*found))
    return [sorted((items[pk] for pk in group if pk in items), key=_merit) for group in found], following


def keep_apart(ids: list[int], user: Actor) -> None:
    """These items are not copies of each other, or the library wants them all."""
    roles.require(user, roles.PUBLISH)
    Duplicate.objects.filter(older__in=ids, newer__in=ids).update(settled=True)


def _linked(group: set[int]) -> set[int]:
    while len(group) < LARGEST_GROUP:
        touching = open_pairs().filter(Q(older__in=group) | Q(newer__in=group)).values_list("older", "newer")
        if not (more := {pk for pair in touching for pk in pair} - group):
            break
        group.update(sorted(more)[: LARGEST_GROUP - len(group)])
    return group


def _merit(item: Item) -> tuple[int, int, int]:
    return -item.width * item.height, -item.original.size, item.pk
