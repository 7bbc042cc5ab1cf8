"""Work on any number of items, a few hundred at a time, so that memory stays flat and others can write between.

What is left to do lies in a batch's steps. Doing a step twice changes nothing, so a batch goes on after a kill.
"""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from more_itertools import chunked

from catalog.curation import roles
from catalog.curation.edits import Difference, Edit
from catalog.curation.operations import take_down
from catalog.curation.roles import Actor
from catalog.curation.writing import apply_edits
from catalog.errors import Refusal
from catalog.locks import Timeout, library_lock
from catalog.models.changes import BATCH, editing
from catalog.models.curation import Batch, Revision, Step

# Fewer steps than this are done while the librarian waits.
AT_ONCE = 200
# SQLite has a waiting writer look again every 0.1 s, so a pause that long lets it in.
PAUSE_SECONDS = 0.11
SECONDS_BETWEEN_PAUSES = 1
DRAFT_LIFETIME = timedelta(days=7)

Progress = Callable[[Batch], None]
Performer = Callable[[Batch, list[Step]], None]

logger = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


def gather(ids: Iterable[int], user: Actor, kind: str = Batch.Kind.EDIT, title: str = "") -> Batch:
    """A batch over these items, which has yet to be told what to do."""
    insert = (
        f"INSERT INTO {Step._meta.db_table} (batch_id, item_id, verdict, label, message, claim, before, after)"
        " VALUES (%s, %s, 'change', '', '', '', '{}', '{}')"
    )
    with transaction.atomic(), connection.cursor() as cursor:
        batch = Batch.objects.create(kind=kind, title=title or _("Selected items"), **roles.signature(user))
        for some in chunked(ids, 10_000):  # the librarian is waiting, and bulk_create takes ten times as long
            cursor.executemany(insert, [(batch.pk, int(pk)) for pk in some])
            batch.total += len(some)
        batch.save()
    return batch


def start_edit(batch: Batch, edit: Edit, title: str) -> None:
    start(batch, _edit, title, edit=asdict(edit))


def start_takedown(batch: Batch, reason: str) -> None:
    roles.require(batch.user, roles.TAKE_DOWN)
    start(batch, _take_down, _("Take down"), reason=reason)


def start_undo(done: Batch, user: Actor) -> Batch:
    """Revert what a batch did, but for the items whose fields have been changed again since."""
    batch = gather(done.revisions.values_list("item", flat=True), user, Batch.Kind.UNDO)
    start(batch, _undo, _("Undo: %s") % done.title, batch_id=done.pk)
    return batch


def start(batch: Batch, performer: Performer, title: str, **arguments: Any) -> None:
    batch.title = title
    batch.arguments |= {"performer": f"{performer.__module__}.{performer.__name__}", **arguments}
    advance(
        batch, Batch.Stage.APPLYING, at_once=batch.total <= AT_ONCE and batch.kind != Batch.Kind.DUPLICATES
    )


def advance(batch: Batch, stage: str, at_once: bool) -> None:
    batch.done = 0
    go_on(batch, stage, at_once)


def go_on(batch: Batch, stage: str = Batch.Stage.APPLYING, at_once: bool = False) -> None:
    batch.stage, batch.cause = stage, ""
    batch.save()
    if at_once:
        run(batch)
    else:
        _wake_a_worker()


def stop(batch: Batch) -> None:
    """It stops after the steps in hand. What it has done stays, unless it is an import."""
    if Batch.objects.filter(pk=batch.pk, stage__in=Batch.STOPPABLE).update(stage=Batch.Stage.STOPPING):
        _wake_a_worker()


def resume() -> None:
    """The background task: run each batch that should be running and is not, and forget those left untouched."""
    idle = Batch.objects.exclude(stage__in=[*Batch.RUNNING, Batch.Stage.DONE])
    idle.filter(changed=0, time__lt=timezone.now() - DRAFT_LIFETIME).delete()
    for batch in Batch.objects.filter(stage__in=Batch.RUNNING).order_by("pk"):
        with suppress(Timeout, Batch.DoesNotExist):
            run(batch, wait=False)


def run(batch: Batch, progress: Progress = lambda batch: None, wait: bool = True) -> None:
    """Take a batch as far as it can go without a librarian."""
    from catalog.sheets.importing import check

    def report(batch: Batch) -> None:
        progress(batch)
        batch.refresh_from_db(fields=["stage"])
        if batch.stage == Batch.Stage.STOPPING:
            raise _Stopped

    with library_lock(f"batch-{batch.pk}", wait):
        batch.refresh_from_db()
        try:
            if batch.stage == Batch.Stage.CHECKING:
                check(batch, report)
            elif batch.stage == Batch.Stage.APPLYING:
                _apply(batch, report)
        except _Stopped:
            pass
        except (Refusal, PermissionDenied) as error:
            _fail(batch, str(error))
        except KeyboardInterrupt:
            _fail(batch, _("It was interrupted."))
            raise
        except Exception as error:
            logger.exception("Batch %d failed.", batch.pk)
            _fail(batch, f"{type(error).__name__}: {error}")
        finally:
            if batch.stage == Batch.Stage.STOPPING:
                _halt(batch)


def _wake_a_worker() -> None:
    from django_q.tasks import async_task

    async_task("catalog.curation.batches.resume")


def _apply(batch: Batch, progress: Progress) -> None:
    if batch.who and not batch.user:  # with no user it would have the operator's powers
        raise PermissionDenied(_("The account that started it has been deleted."))
    perform: Performer = import_string(batch.arguments["performer"])
    waiting = batch.steps.filter(verdict=Step.Verdict.CHANGE).order_by("pk")
    rested = time.monotonic()
    while steps := list(waiting[: batch.arguments.get("steps_at_a_time", BATCH)]):
        perform(batch, steps)
        with transaction.atomic():
            waiting.filter(pk__lte=steps[-1].pk).delete()
            batch.done += len(steps)
            batch.save(update_fields=["done", "changed", "skipped"])
        progress(batch)
        if time.monotonic() > rested + SECONDS_BETWEEN_PAUSES:
            time.sleep(PAUSE_SECONDS)
            rested = time.monotonic()
    batch.steps.all().delete()
    batch.sheet.delete(save=False)
    batch.arguments.pop("originals", None)
    batch.stage = Batch.Stage.DONE
    batch.save()


def _fail(batch: Batch, cause: str) -> None:
    batch.stage, batch.cause = Batch.Stage.STOPPING, cause
    batch.save()


def _halt(batch: Batch) -> None:
    if batch.kind == Batch.Kind.IMPORT:
        _roll_back(batch)
    batch.stage = Batch.Stage.FAILED if batch.cause else Batch.Stage.STOPPED
    batch.save()


def _roll_back(batch: Batch) -> None:
    """An import is all or nothing: take back what it had done, and leave no trace of that in the history."""
    while revisions := list(batch.revisions.all()[:BATCH]):
        with editing():
            undone = apply_edits(_undoing(revisions), None, skip_conflicts=True)
            Revision.objects.filter(pk__in=[each.pk for each in revisions + undone]).delete()
    batch.steps.all().delete()
    batch.changed = batch.done = 0


def _edit(batch: Batch, steps: list[Step]) -> None:
    edits = dict.fromkeys(item_ids(steps), Edit(**batch.arguments["edit"]))
    batch.changed += len(apply_edits(edits, batch.user, batch))


def _undo(batch: Batch, steps: list[Step]) -> None:
    revisions = list(Revision.objects.filter(batch=batch.arguments["batch_id"], item__in=item_ids(steps)))
    changed = len(apply_edits(_undoing(revisions), batch.user, batch, skip_conflicts=True))
    batch.changed += changed
    batch.skipped += len(revisions) - changed


def _take_down(batch: Batch, steps: list[Step]) -> None:
    batch.changed += take_down(item_ids(steps), batch.user, batch.arguments["reason"])


def _undoing(revisions: list[Revision]) -> dict[int, Edit]:
    return {each.item_id: Difference(each.after, each.before).as_edit() for each in revisions}


def item_ids(steps: Iterable[Step]) -> list[int]:
    return [step.item_id for step in steps if step.item_id]
