"""An import has two halves. Checking gives every row a verdict and changes nothing; applying is all or nothing."""

import hashlib
import json
import uuid
from collections.abc import Container, Iterator
from dataclasses import asdict
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from more_itertools import chunked

from catalog.curation import roles
from catalog.curation.batches import Progress, item_ids
from catalog.curation.edits import Difference, Edit, Values
from catalog.curation.roles import Actor
from catalog.curation.writing import apply_edits, keyword_rulings, permissions_for, read_values
from catalog.errors import BadSheet, Conflict
from catalog.models.changes import BATCH
from catalog.models.curation import Batch, Step
from catalog.records import clean_text
from catalog.sheets.columns import KEY, Entry, Layout, recognized
from catalog.sheets.matching import Found, Matcher
from catalog.sheets.reading import Row, Sheet

Verdict = Step.Verdict
SHEET_ENDINGS = (".csv", ".tsv", ".xlsx")


def receive(file: IO[bytes], name: str, user: Actor, encoding: str = "") -> Batch:
    """Keep a spreadsheet, as an import that has yet to be checked."""
    roles.require(user, roles.EDIT)
    return Batch.objects.create(
        kind=Batch.Kind.IMPORT,
        title=_("Import %s") % clean_text(name),
        sheet=default_storage.save(f"sheets/{uuid.uuid4().hex}", File(file)),
        arguments={"encoding": encoding, "performer": f"{__name__}.{_apply.__name__}"},
        **roles.signature(user),
    )


def sheet_of(batch: Batch) -> Sheet:
    return Sheet(lambda: default_storage.open(str(batch.sheet)), batch.arguments["encoding"])


def usual_layout(sheet: Sheet) -> dict[str, Any]:
    """The fields of a `Layout`, as the headers suggest them. An edited export is meant to be mirrored."""
    columns = recognized(sheet.header)
    return {"width": len(sheet.header), "columns": columns, "mirror": KEY in columns}


def prepare(batch: Batch, layout: Layout) -> None:
    batch.arguments["layout"] = asdict(layout)


def check(batch: Batch, progress: Progress) -> None:
    """Write a step for each row. The batch's arguments hold the `layout`, and may narrow it to `originals`."""
    sheet, layout = sheet_of(batch), Layout(**batch.arguments["layout"])
    within = set(batch.arguments["originals"]) if "originals" in batch.arguments else None
    batch.steps.all().delete()
    batch.total, batch.done = sheet.count(), 0
    for rows in chunked(sheet.rows(), BATCH):
        Step.objects.bulk_create(list(_steps(batch, layout, rows, within)))
        batch.done += len(rows)
        batch.total = max(batch.total, batch.done)
        batch.save(update_fields=["done", "total"])
        progress(batch)
    batch.stage, batch.total = Batch.Stage.CHECKED, batch.steps.filter(verdict=Verdict.CHANGE).count()
    batch.save()


def _steps(batch: Batch, layout: Layout, rows: list[Row], within: Container[int] | None) -> Iterator[Step]:
    def step(row: Row, verdict: str, message: str = "") -> Step:
        return Step(
            batch=batch, row=row.number, label=layout.label(row.cells), verdict=verdict, message=message
        )

    entries = []
    for row in rows:
        try:
            entries.append((row, layout.entry(row.cells)))
        except BadSheet as error:
            yield step(row, Verdict.ERROR, str(error))
    matcher = Matcher((entry for _row, entry in entries), within, batch.arguments.get("folder", ""))
    matches = [(row, entry, matcher.find(entry)) for row, entry in entries]
    ids = [pk for _row, _entry, found in matches if found.files == 1 for pk in found.items]
    values, rulings = read_values(ids), keyword_rulings()
    taken = batch.steps.filter(item_id__in=ids).exclude(claim="").order_by()
    earlier = {pk: (number, claim) for pk, number, claim in taken.values_list("item_id", "row", "claim")}
    for row, entry, found in matches:
        if not found.files:
            yield step(row, Verdict.UNMATCHED, _("No item has this file name or identifier."))
        elif found.files > 1:
            message = _(
                "It fits %d different files. Add the folder to the name, or use an identifier of its own."
            )
            yield step(row, Verdict.ERROR, message % found.files)
        else:
            for pk in (pk for pk in found.items if pk in values):
                made = step(row, Verdict.SAME)
                made.item_id, claim = pk, _claim(entry, found)
                if pk in earlier:
                    _judge_repeat(made, claim, *earlier[pk])
                else:
                    made.claim, earlier[pk] = claim, (row.number, claim)
                    _judge(made, entry.edit.respelled(rulings), values[pk], batch.user)
                yield made


def _claim(entry: Entry, found: Found) -> str:
    """Digests of the name by which a row found its item, and of what it says of it."""
    texts = (found.by.casefold(), json.dumps(asdict(entry.edit)))
    return " ".join(hashlib.blake2b(text.encode(), digest_size=8).hexdigest() for text in texts)


def _judge_repeat(step: Step, claim: str, first_row: Any, first_claim: str) -> None:
    if claim.split()[1] == first_claim.split()[1]:
        return
    if claim.split()[0] == first_claim.split()[0]:
        step.verdict, step.message = Verdict.ERROR, contradiction(first_row)
    else:
        step.verdict = Verdict.UNMATCHED
        step.message = (
            _("It is the same item as in row %d, under another name. That row is used.") % first_row
        )


def contradiction(first_row: int) -> str:
    return _("Row %d is for the same item, and says something else.") % first_row


def _judge(step: Step, edit: Edit, values: Values, user: Actor) -> None:
    if difference := edit.difference(values):
        step.verdict, step.before, step.after = Verdict.CHANGE, difference.before, difference.after
        try:
            for permission in permissions_for(difference):
                roles.require(user, permission)
        except PermissionDenied as error:
            step.verdict, step.message = Verdict.ERROR, _("It changes the publication state. %s") % error


def may_apply(batch: Batch) -> bool:
    return batch.stage == Batch.Stage.CHECKED and not batch.steps.filter(verdict=Verdict.ERROR).exists()


def _apply(batch: Batch, steps: list[Step]) -> None:
    edits = dict(
        zip(item_ids(steps), (Difference(each.before, each.after).as_edit() for each in steps), strict=True)
    )
    try:
        batch.changed += len(apply_edits(edits, batch.user, batch))
    except Conflict as conflict:
        step = next(step for step in steps if step.item_id == conflict.item_id)
        message = _(
            "Row %(row)d (%(label)s): %(cause)s Check the sheet again to see what it would overwrite."
        )
        raise BadSheet(message % {"row": step.row, "label": step.label, "cause": conflict}) from conflict
