"""One thing done to some items, at once, by a user whose role is checked and whose name goes into the history.

All raise PermissionDenied if the role does not allow it. `user` is None for the operator in a shell.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from catalog.curation import roles
from catalog.curation.edits import Difference, Edit, checked_field, checked_names
from catalog.curation.roles import Actor
from catalog.curation.writing import apply_edits, read_values
from catalog.errors import Conflict
from catalog.models import Item, Original, State
from catalog.models.changes import editing
from catalog.models.curation import BarredAddress, Batch, Revision, Tombstone
from catalog.records import clean_text


def edit_item(item: Item, changes: Mapping[str, Any], user: Actor, version: int | None = None) -> None:
    """Set fields, "state", and the whole of "keywords" or "collections" (lists of texts), and refresh `item`.

    Raises ValidationError for a bad value, and Conflict if `version` is given and the item has moved on.
    """
    roles.require(user, roles.EDIT if set(changes) - {"state"} else roles.VIEW)
    lists = {
        name: checked_names(name, changes[name]) for name in ("keywords", "collections") if name in changes
    }
    edit = Edit(
        fields={name: checked_field(name, text) for name, text in changes.items() if name not in lists},
        add_keywords=dict.fromkeys(lists.get("keywords", ()), 1.0),
        add_collections=dict.fromkeys(lists.get("collections", ())),
        replace=list(lists),
    )
    with editing():
        if version is not None and Item.objects.only("modified").get(pk=item.pk).version != version:
            raise Conflict(_("The item has changed since version %d.") % version)
        apply_edits({item.pk: edit}, user)
    item.refresh_from_db()


def set_state(ids: Iterable[int], state: str, user: Actor) -> list[Revision]:
    roles.require(user, roles.PUBLISH)
    return apply_edits(dict.fromkeys(ids, Edit({"state": checked_field("state", state)})), user)


def withdraw(ids: Iterable[int], user: Actor) -> list[Revision]:
    """Hide items from the public. Nothing is lost, and they can be published again."""
    return set_state(ids, State.WITHDRAWN, user)


def revert(revision: Revision, user: Actor) -> None:
    """Undo one change, as a new change. Raises Conflict if one of its fields has been changed again since."""
    apply_edits({revision.item_id: Difference(revision.after, revision.before).as_edit()}, user)


def merge(keeper: int, copies: Iterable[int], user: Actor) -> Batch:
    """Withdraw copies. The keeper gains their keywords, their collections and the fields that it lacks.

    If it waits for review and a copy was published, it takes that one's place. Undoing the batch parts them.
    """
    roles.require(user, roles.PUBLISH)
    with editing():
        values = read_values([keeper, *copies])
        if keeper not in values:
            raise Conflict(_("The item to keep has been deleted in the meantime."))
        own = values.pop(keeper)
        fields: dict[str, str] = {}
        keywords: dict[str, float] = {}
        collections: dict[str, int] = {}
        for copy in reversed(values.values()):
            fields |= {name: text for name, text in copy.fields.items() if text and not own.fields[name]}
            keywords |= copy.keywords
            collections |= copy.collections
            if (own.fields["state"], copy.fields["state"]) == (State.REVIEW, State.PUBLISHED):
                fields["state"] = State.PUBLISHED.value
        fields.pop("source_url", None)  # that is the address of another file
        edits = dict.fromkeys(values, Edit({"state": State.WITHDRAWN.value}))
        edits[keeper] = Edit(fields, add_keywords=keywords, add_collections=collections)
        title = _("Merge copies into item %d") % keeper
        batch = Batch.objects.create(
            kind=Batch.Kind.EDIT, title=title, stage=Batch.Stage.DONE, **roles.signature(user)
        )
        batch.changed = len(apply_edits(edits, user, batch))
        batch.total = batch.done = len(edits)
        batch.save()
    return batch


def take_down(ids: Iterable[int], user: Actor, reason: str) -> int:
    """Delete items for good, with their files and history, and bar their return. Gives the number that went.

    A shot takes its whole video with it, since the video's file holds it.
    """
    roles.require(user, roles.TAKE_DOWN)
    if not (reason := clean_text(reason)):
        raise ValidationError({"reason": _("A takedown needs a reason.")})
    count = 0
    with editing():
        for original in list(Original.objects.filter(items__in=list(ids)).distinct()):
            items = list(original.items.all())
            stones = Tombstone.objects.bulk_create(
                Tombstone(
                    item_id=item.pk,
                    sha256=original.sha256,
                    name=item.name,
                    reason=reason,
                    **roles.signature(user),
                )
                for item in items
            )
            # Only addresses that the file really came from: a record's `source_url` may have been typed in.
            urls = original.sources.filter(location__iregex="^https?://").values_list("location", flat=True)
            BarredAddress.objects.bulk_create(BarredAddress(tombstone=stones[0], url=url) for url in urls)
            original.delete()
            count += len(items)
    return count


def lift(tombstones: Iterable[Tombstone]) -> None:
    """Let files that were taken down be added again."""
    Tombstone.objects.filter(sha256__in={each.sha256 for each in tombstones}).delete()
