"""What can be done to a selection of items, whether it comes from the list or from a search."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from catalog.curation import batches, roles
from catalog.curation.edits import Edit
from catalog.models import State
from catalog.models.curation import Batch
from catalog.sheets.exporting import as_csv, as_xlsx
from catalog.sheets.reading import MAX_ROWS

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@dataclass(frozen=True)
class Action:
    name: str
    label: Any
    permission: str
    perform: Callable[[HttpRequest, Iterable[int]], HttpResponseBase]


def _set_state(state: str, title: Any, request: HttpRequest, ids: Iterable[int]) -> HttpResponseBase:
    batch = batches.gather(ids, request.user)
    batches.start_edit(batch, Edit({"state": str(state)}), str(title))
    return redirect(batch)


def _draft(kind: str, request: HttpRequest, ids: Iterable[int]) -> HttpResponseBase:
    return redirect(batches.gather(ids, request.user, kind))


def _export(
    ending: str, write: Callable[[list[int]], Iterable[bytes]], request: HttpRequest, ids: Iterable[int]
) -> HttpResponseBase:
    if len(chosen := list(ids)) >= MAX_ROWS:
        messages.error(request, _("A spreadsheet holds %s items. Select fewer.") % f"{MAX_ROWS - 1:,}")
        return redirect(request.get_full_path())
    disposition = content_disposition_header(True, f"items-{timezone.localdate()}.{ending}")
    return StreamingHttpResponse(
        write(chosen), MEDIA_TYPES[ending], headers={"Content-Disposition": disposition}
    )


ACTIONS = (
    Action("publish", _("Publish"), roles.PUBLISH, partial(_set_state, State.PUBLISHED, _("Publish"))),
    Action("withdraw", _("Withdraw"), roles.PUBLISH, partial(_set_state, State.WITHDRAWN, _("Withdraw"))),
    Action("edit", _("Move, tag or edit…"), roles.EDIT, partial(_draft, Batch.Kind.EDIT)),
    Action("csv", _("Export as CSV"), roles.VIEW, partial(_export, "csv", as_csv)),
    Action("xlsx", _("Export as XLSX"), roles.VIEW, partial(_export, "xlsx", as_xlsx)),
    Action("take_down", _("Take down…"), roles.TAKE_DOWN, partial(_draft, Batch.Kind.TAKEDOWN)),
)


def allowed_actions(request: HttpRequest) -> dict[str, Action]:
    return {action.name: action for action in ACTIONS if request.user.has_perm(action.permission)}
