"""A video has one record, one state and one set of keywords and collections, which all its shots carry."""

from typing import Any

from django.db.models import Model, QuerySet
from more_itertools import chunked

from catalog.models import Item, ItemKeyword
from catalog.models.changes import BATCH, changed, editing

OWN_FIELDS = ("id", "shot_start", "shot_duration", "added", "modified")


def shared_fields(shot: Item) -> dict[str, Any]:
    names = (field.attname for field in Item._meta.concrete_fields if field.name not in OWN_FIELDS)
    return {name: getattr(shot, name) for name in names}


def share_record(shot: Item) -> None:
    """Make the video's other shots agree with this one. Those that agree already are not touched."""
    fields = shared_fields(shot)
    shots = Item.objects.filter(original=shot.original_id)
    with editing():
        shots.exclude(**fields).update(**fields)
        for links in (ItemKeyword, Item.collections.through):
            _share_links(links, shot, shots)


def _share_links(model: type[Model], shot: Item, shots: QuerySet[Item]) -> None:
    columns = [field.attname for field in model._meta.concrete_fields if field.name not in ("id", "item")]
    links = model._default_manager
    held: dict[int, list[tuple[Any, ...]]] = {pk: [] for pk in shots.values_list("pk", flat=True)}
    for item_id, *values in links.filter(item__in=shots).order_by("pk").values_list("item", *columns):
        held[item_id].append(tuple(values))
    wanted = held[shot.pk]
    for behind in chunked((pk for pk, rows in held.items() if set(rows) != set(wanted)), BATCH):
        links.filter(item__in=behind).delete()
        links.bulk_create(
            model(item_id=pk, **dict(zip(columns, row, strict=True))) for pk in behind for row in wanted
        )
        changed(behind)
