"""What can be done to a selection of items, whether it comes from the list or from a search."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from catalog.curation import batches, roles
from catalog.curation.edits import Edit
from catalog.models import State
from catalog.models.curation import Batch
from catalog.sheets.exporting import as_csv, write_xlsx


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


def _export_csv(request: HttpRequest, ids: Iterable[int]) -> HttpResponseBase:
    headers = {"Content-Disposition": content_disposition_header(True, _export_name("csv"))}
    return StreamingHttpResponse(as_csv(list(ids)), content_type="text/csv; charset=utf-8", headers=headers)


def _export_xlsx(request: HttpRequest, ids: Iterable[int]) -> HttpResponseBase:
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    write_xlsx(list(ids), file)
    file.seek(0)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    return FileResponse(file, as_attachment=True, filename=_export_name("xlsx"), content_type=kind)


def _export_name(ending: str) -> str:
    return f"items-{timezone.localdate()}.{ending}"


ACTIONS = (
    Action("publish", _("Publish"), roles.PUBLISH, partial(_set_state, State.PUBLISHED, _("Publish"))),
    Action("withdraw", _("Withdraw"), roles.PUBLISH, partial(_set_state, State.WITHDRAWN, _("Withdraw"))),
    Action("edit", _("Move, tag or edit…"), roles.EDIT, partial(_draft, Batch.Kind.EDIT)),
    Action("csv", _("Export as CSV"), roles.VIEW, _export_csv),
    Action("xlsx", _("Export as XLSX"), roles.VIEW, _export_xlsx),
    Action("take_down", _("Take down…"), roles.TAKE_DOWN, partial(_draft, Batch.Kind.TAKEDOWN)),
)


def allowed_actions(request: HttpRequest) -> dict[str, Action]:
    return {action.name: action for action in ACTIONS if request.user.has_perm(action.permission)}
