"""The pages of a spreadsheet's import: choose the file, map its columns, look at what would change."""

from itertools import islice
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from catalog.admin.listing import desk_page
from catalog.admin.showing import difference_list, short
from catalog.curation import batches
from catalog.errors import BadSheet
from catalog.models import Item
from catalog.models.curation import Batch, Step
from catalog.sheets import importing
from catalog.sheets.columns import TARGETS, Layout, target_label
from catalog.sheets.reading import Sheet, WrongEncoding

SAMPLE_ROWS = 20
CHECKED_AT_ONCE_BYTES = 300_000
ROWS_A_PAGE = 100

ENCODINGS = {
    "utf-8": _("Unicode (UTF-8)"),
    "windows-1252": _("Western European, from Windows (windows-1252)"),
    "mac-roman": _("Western European, from a Mac (mac-roman)"),
    "utf-16": _("Unicode text, from Excel (UTF-16)"),
    "windows-1250": _("Central European (windows-1250)"),
    "windows-1251": _("Cyrillic (windows-1251)"),
    "windows-1253": _("Greek (windows-1253)"),
    "windows-1254": _("Turkish (windows-1254)"),
    "windows-1255": _("Hebrew (windows-1255)"),
    "windows-1256": _("Arabic (windows-1256)"),
    "windows-1257": _("Baltic (windows-1257)"),
    "windows-1258": _("Vietnamese (windows-1258)"),
    "cp874": _("Thai (cp874)"),
    "cp932": _("Japanese (Shift JIS)"),
    "gb18030": _("Simplified Chinese (GB 18030)"),
    "cp950": _("Traditional Chinese (Big5)"),
    "cp949": _("Korean (EUC-KR)"),
    "cp850": _("Western European, from DOS (cp850)"),
    "latin-1": _("Latin-1 (ISO 8859-1)"),
}
VERDICTS = {
    Step.Verdict.ERROR: _("Errors"),
    Step.Verdict.CHANGE: _("Items that will change"),
    Step.Verdict.UNMATCHED: _("Rows left out"),
    Step.Verdict.SAME: _("Unchanged"),
}


class FileForm(forms.Form):
    sheet = forms.FileField(label=_("CSV or XLSX file"))


class EncodingForm(forms.Form):
    encoding = forms.ChoiceField(label=_("Encoding"), choices=list(ENCODINGS.items()))


class MappingForm(forms.Form):
    mirror = forms.BooleanField(
        required=False,
        label=_("Make the records match the sheet"),
        help_text=_(
            "An empty cell then clears its field, and keywords and collections that a cell lacks are taken off."
            " Otherwise empty cells change nothing, and keywords and collections are added."
        ),
    )

    def __init__(self, data: Any, sheet: Sheet, chosen: dict[str, Any]) -> None:
        super().__init__(data, initial={"mirror": chosen["mirror"]})
        self.header = sheet.header
        self.samples = [row.cells for row in islice(sheet.rows(), SAMPLE_ROWS)]
        choices = [("", _("Leave out")), *((target, target_label(target)) for target in TARGETS)]
        targets = {column: target for target, columns in chosen["columns"].items() for column in columns}
        for column, text in enumerate(self.header):
            self.fields[f"column{column}"] = forms.ChoiceField(
                label=short(text) or _("Column %d") % (column + 1),
                choices=choices,
                initial=targets.get(column),
                required=False,
            )

    def columns(self) -> list[tuple[forms.BoundField, list[str]]]:
        """Each column's field, with a few of its values."""
        values = [dict.fromkeys(filter(str.strip, cells)) for cells in zip(*self.samples, strict=False)]
        return [
            (
                self[f"column{column}"],
                [short(text, 60) for text in islice(values[column] if values else (), 3)],
            )
            for column in range(len(self.header))
        ]

    def clean(self) -> None:
        columns: dict[str, list[int]] = {}
        for column in range(len(self.header)):
            if target := self.cleaned_data.get(f"column{column}"):
                columns.setdefault(target, []).append(column)
        try:
            self.layout = Layout(len(self.header), columns, self.cleaned_data["mirror"])
        except BadSheet:
            message = _(
                "Choose a column as the file name or the identifier, so that rows can find their items."
            )
            raise forms.ValidationError(message) from None


def begin(request: HttpRequest) -> HttpResponse:
    form = FileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["sheet"]
        return redirect(importing.receive(file, file.name, request.user))
    return desk_page(request, "import", _("Import a spreadsheet"), form=form)


def mapping(request: HttpRequest, batch: Batch) -> HttpResponse:
    if (encoding := EncodingForm(request.POST)).is_valid():
        batch.arguments["encoding"] = encoding.cleaned_data["encoding"]
        batch.arguments.pop("layout", None)
        batch.cause = ""
        batch.save()
        return redirect(batch)
    context: dict[str, Any] = {"batch": batch, "fault": batch.cause}
    try:
        sheet = importing.sheet_of(batch)
        chosen = batch.arguments.get("layout") or importing.usual_layout(sheet)
        context["form"] = form = MappingForm(request.POST or None, sheet, chosen)
        if form.is_valid():
            importing.prepare(batch, form.layout)
            batches.advance(batch, Batch.Stage.CHECKING, at_once=batch.sheet.size <= CHECKED_AT_ONCE_BYTES)
            return redirect(batch)
        is_text = not sheet.is_workbook
    except BadSheet as error:
        context["fault"], is_text = str(error), isinstance(error, WrongEncoding)
    if is_text:
        context["encoding"] = EncodingForm(initial={"encoding": batch.arguments["encoding"]})
    return desk_page(request, "mapping", batch.title, **context)


def preview(request: HttpRequest, batch: Batch) -> HttpResponse:
    if "apply" in request.POST and importing.may_apply(batch):
        batches.advance(batch, Batch.Stage.APPLYING, at_once=batch.total <= batches.AT_ONCE)
        return redirect(batch)
    if "remap" in request.POST:
        batch.stage = Batch.Stage.DRAFT
        batch.save()
        return redirect(batch)
    counts = dict(batch.steps.values_list("verdict").annotate(Count("pk")).order_by())
    present = [verdict for verdict in VERDICTS if verdict in counts]
    shown = request.GET["show"] if request.GET.get("show") in present else next(iter(present), "")
    steps = batch.steps.filter(verdict=shown).order_by("row", "pk")
    page = Paginator(steps, ROWS_A_PAGE).get_page(request.GET.get("page"))
    items = Item.objects.in_bulk(batches.item_ids(page))
    return desk_page(
        request,
        "preview",
        batch.title,
        batch=batch,
        counts=counts,
        tabs=[(verdict, VERDICTS[verdict], counts[verdict]) for verdict in present],
        shown=shown,
        page=page,
        rows=[(step, items.get(step.item_id), difference_list(step.before, step.after)) for step in page],
    )
