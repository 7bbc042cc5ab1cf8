"""Reading and changing the records of many items in a few queries, with their history."""

from collections import defaultdict
from collections.abc import Collection as Sized
from collections.abc import Mapping
from functools import reduce
from operator import itemgetter, or_
from typing import Any

from django.db import connection
from django.utils.translation import gettext as _
from more_itertools import chunked, map_reduce

from catalog.curation import roles
from catalog.curation.edits import TEXT_FIELDS, Difference, Edit, Values, field_label
from catalog.curation.roles import Actor
from catalog.dates import sortable_period
from catalog.errors import Conflict
from catalog.models import Collection, Item, ItemKeyword, Keyword
from catalog.models.changes import BATCH, changed, editing
from catalog.models.curation import Batch, Revision
from catalog.models.keywords import USABLE, keyword_ids, weighted_keywords_of

Membership = Item.collections.through


def read_values(ids: Sized[int]) -> dict[int, Values]:
    """The values of those of the items that exist."""
    rows = Item.objects.filter(pk__in=ids).values_list("pk", *TEXT_FIELDS)
    keywords = weighted_keywords_of(list(ids))
    values = {pk: Values(dict(zip(TEXT_FIELDS, texts, strict=True)), keywords[pk]) for pk, *texts in rows}
    members = Membership.objects.filter(item__in=values).order_by("pk")
    for pk, name, collection in members.values_list("item", "collection__name", "collection"):
        values[pk].collections[name] = collection
    return values


def keyword_rulings() -> dict[str, str | None]:
    """By its key, the text that items get in place of each merged keyword, and None for a banned one."""
    ruled = Keyword.objects.exclude(USABLE).select_related("merged_into").defer("taken_from").order_by()
    return {
        each.caseless: None if each.is_banned or each.preferred.is_banned else each.preferred.text
        for each in ruled
    }


def apply_edits(
    edits: Mapping[int, Edit], user: Actor, batch: Batch | None = None, skip_conflicts: bool = False
) -> list[Revision]:
    """Edit the items with these ids, all or none: raises PermissionDenied or Conflict. Every edit ends here."""
    revisions = []
    with editing():
        rulings = keyword_rulings()
        for ids in chunked(edits, BATCH):
            differences = {}
            for pk, values in read_values(ids).items():
                try:
                    if difference := edits[pk].respelled(rulings).difference(values):
                        differences[pk] = difference
                except Conflict as conflict:
                    if not skip_conflicts:
                        conflict.item_id = pk
                        raise
            differences |= _by_video(differences, skip_conflicts)
            for permission in {name for each in differences.values() for name in permissions_for(each)}:
                roles.require(user, permission)
            _write_fields(differences)
            _write_keywords(differences)
            _write_collections(differences, user)
            changed(differences)
            revisions += Revision.objects.bulk_create(
                Revision(
                    item_id=pk, batch=batch, before=each.before, after=each.after, **roles.signature(user)
                )
                for pk, each in differences.items()
            )
    return revisions


def _by_video(differences: Mapping[int, Difference], skip_conflicts: bool) -> dict[int, Difference]:
    """A video's shots share one record, so each that is edited gets what all of them were given."""
    shots = Item.objects.filter(pk__in=differences, shot_start__isnull=False).values_list("original", "pk")
    shared = {}
    for ids in map_reduce(shots, itemgetter(0), itemgetter(1)).values():
        whole = reduce(or_, (differences[pk] for pk in ids))
        for pk in ids:
            shared[pk], own = whole, differences[pk].after
            disputed = [name for name in TEXT_FIELDS if name in own and own[name] != whole.after[name]]
            if disputed and not skip_conflicts:
                message = _("The shots of a video share one %s, and were given different ones.")
                conflict = Conflict(message % field_label(disputed[0]).lower())
                conflict.item_id = pk
                raise conflict
    return shared


def permissions_for(difference: Difference) -> set[str]:
    return {roles.PUBLISH if name == "state" else roles.EDIT for name in difference.before | difference.after}


def collection_named(name: str, user: Actor = None) -> Collection:
    """The collection with this name in any letter case, made if there is none."""
    for pk, other in Collection.objects.values_list("pk", "name"):
        if other.casefold() == name.casefold():
            return Collection.objects.filter(name=name).first() or Collection.objects.get(pk=pk)
    roles.require(user, roles.ADD_COLLECTION)
    return Collection.objects.get_or_create(name=name)[0]


def _write_fields(differences: Mapping[int, Difference]) -> None:
    rows: dict[tuple[str, ...], list[list[Any]]] = defaultdict(list)
    for pk, difference in differences.items():
        columns = {name: difference.after[name] for name in TEXT_FIELDS if name in difference.after}
        if "date" in columns:
            columns["earliest"], columns["latest"] = sortable_period(columns["date"])
        if columns:
            rows[tuple(columns)].append([*columns.values(), pk])
    # bulk_update would build a CASE for every cell, at many times the cost.
    with connection.cursor() as cursor:
        for names, parameters in rows.items():
            assignments = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in names)
            cursor.executemany(f"UPDATE {Item._meta.db_table} SET {assignments} WHERE id = %s", parameters)


def _write_keywords(differences: Mapping[int, Difference]) -> None:
    going = {(pk, text) for pk, each in differences.items() for text in each.before.get("keywords", ())}
    if going:
        held = ItemKeyword.objects.filter(item__in=differences).values_list("pk", "item", "keyword__text")
        for links in chunked((link for link, pk, text in list(held) if (pk, text) in going), BATCH):
            ItemKeyword.objects.filter(pk__in=links).delete()
    coming: list[tuple[int, str, float]] = [
        (pk, text, weight)
        for pk, each in differences.items()
        for text, weight in each.after.get("keywords", {}).items()
    ]
    if coming:
        ids = keyword_ids(dict.fromkeys(text for _pk, text, _weight in coming))
        ItemKeyword.objects.bulk_create(
            [ItemKeyword(item_id=pk, keyword_id=ids[text], weight=weight) for pk, text, weight in coming],
            ignore_conflicts=True,
        )


def _write_collections(differences: Mapping[int, Difference], user: Actor) -> None:
    leaving, joining = defaultdict(list), defaultdict(list)
    for pk, difference in differences.items():
        for collection_id in difference.before.get("collections", {}).values():
            leaving[collection_id].append(pk)
        for name, collection_id in difference.after.get("collections", {}).items():
            joining[name, collection_id].append(pk)
    for collection_id, ids in leaving.items():
        Membership.objects.filter(collection=collection_id, item__in=ids).delete()
    for (name, collection_id), ids in joining.items():
        collection = Collection.objects.filter(pk=collection_id).first() or collection_named(name, user)
        collection.items.add(*ids)
        for pk in ids:  # the history keeps the id, which outlasts a change of name
            differences[pk].after["collections"][name] = collection.pk
