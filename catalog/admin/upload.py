"""Adding files from a browser. Its script sends them one by one, so there may be any number."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from catalog.admin.listing import desk_page
from catalog.admin.showing import CollectionField
from catalog.curation import roles
from catalog.errors import Unreadable
from catalog.ingest.door import Arrival, admit_all
from catalog.ingest.uploads import on_disk
from catalog.models import Batch, Collection, Item, State
from catalog.records import clean_text
from catalog.sheets.importing import SHEET_ENDINGS, receive

LOCATION = "upload:"


class UploadForm(forms.Form):
    collection = CollectionField(_("None"), label=_("Put them in the collection"))
    publish = forms.BooleanField(required=False, label=_("Publish them at once, without review"))


@dataclass(frozen=True)
class Outcome:
    name: str
    kind: str
    text: Any
    item: Item | None = None
    batch: Batch | None = None


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST or None)
    if not request.user.has_perm(roles.PUBLISH):
        del form.fields["publish"]
    outcomes = []
    if form.is_valid():
        state = State.PUBLISHED if form.cleaned_data.get("publish") else State.REVIEW
        files = request.FILES.getlist("files")
        outcomes = [_take(request, file, form.cleaned_data["collection"], state) for file in files]
    if "in_place" in request.POST:
        return render(
            request, "admin/desk/uploaded.html", {"outcomes": outcomes}, status=200 if outcomes else 400
        )
    return desk_page(request, "upload", _("Upload"), form=form, outcomes=outcomes)


def _take(request: HttpRequest, file: UploadedFile, collection: Collection | None, state: str) -> Outcome:
    from catalog.ingest.content import looks_like_media

    name = str(file.name)
    if PurePath(name).suffix.lower() in SHEET_ENDINGS:
        return Outcome(name, "sheet", _("Import this spreadsheet"), batch=receive(file, name, request.user))
    with on_disk(file) as path:
        if not looks_like_media(path):
            return Outcome(name, "skipped", _("Skipped: it is not a picture or a video."))
        location = clean_text(f"{LOCATION}{request.POST.get('folder', '')[:1000]}{name}")
        [(_arrival, result)] = admit_all(
            [Arrival(path, name, location, collection=collection, state=state)], 1
        )
    if isinstance(result, Unreadable):
        return Outcome(name, "failed", _("Not added: %s.") % result)
    if result.is_new:
        return Outcome(name, "added", State(state).label, result.item)
    return Outcome(name, "held", _("Already in the library"), result.item)
