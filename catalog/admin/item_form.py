"""An item's record. Only what its editor changed is written, so two people can work on it at once."""

import json
from dataclasses import asdict
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from catalog import rights
from catalog.admin.showing import collection_choices, shown_value
from catalog.curation.edits import TEXT_FIELDS, Edit, Values, checked_field, checked_names
from catalog.curation.writing import read_values
from catalog.dates import parse_period
from catalog.errors import Conflict
from catalog.models import Collection, Item
from catalog.records import FIELDS, clean_field
from catalog.sheets.cells import join_list, split_list


class RightsInput(forms.MultiWidget):
    """A choice of the standard statements, or else free text."""

    def __init__(self) -> None:
        choices = [("", _("Choose…")), *rights.CURRENT.items()]
        statement = forms.Select({"aria-label": _("Standard rights statement")}, choices)
        super().__init__({"statement": statement, "": forms.Textarea({"rows": 1})})

    def decompress(self, value: str | None) -> list[str]:
        return [value, ""] if value in rights.CURRENT else ["", value or ""]

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_1"


class RightsField(forms.CharField):
    def __init__(self) -> None:
        advice = _("Choose a standard statement, or else write one below.")
        super().__init__(label=_("Rights"), required=False, widget=RightsInput, help_text=advice)

    def to_python(self, value: Any) -> str | None:
        statement, text = value if isinstance(value, list) else ("", value)
        if statement and text:
            raise ValidationError(_("Choose a statement or write one, but not both."))
        return super().to_python(statement or text)


def widget_for(name: str) -> forms.Widget:
    # A one-line input would drop the line breaks of an imported text.
    return forms.Textarea({"rows": 4 if name == "description" else 1})


class KeywordsField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=widget_for("keywords"), **options)

    def clean(self, value: Any) -> list[str]:
        try:
            return checked_names("keywords", split_list(super().clean(value)))
        except ValidationError as error:
            raise ValidationError(error.messages) from None


class ItemForm(forms.ModelForm):
    subject = KeywordsField(label=_("Keywords"), help_text=_("Put a semicolon between them."))
    collections = forms.ModelMultipleChoiceField(
        Collection.objects.all(), required=False, widget=forms.CheckboxSelectMultiple, label=_("Collections")
    )
    rights = RightsField()
    source_url = forms.CharField(label=_("File URL"), required=False, widget=widget_for("source_url"))
    page_url = forms.CharField(label=_("Page URL"), required=False, widget=widget_for("page_url"))
    # The values that the editor started from.
    seen = forms.CharField(widget=forms.HiddenInput)

    class Meta:
        widgets = {name: widget_for(name) for name in FIELDS}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.held = read_values([self.instance.pk])[self.instance.pk]
        self.initial.update(subject=join_list(self.held.keywords), seen=json.dumps(asdict(self.held)))
        self.fields["collections"].choices = choices = collection_choices()  # type: ignore[attr-defined]
        if not choices:
            self.fields["collections"].help_text = _("There are none yet. Make one under Collections.")
        if self.instance.date and "date" in self.fields:
            period = parse_period(self.instance.date)
            self.fields["date"].help_text = (
                _("Sorted and filtered as %s.") % period
                if period
                else _("No year was found in this, so the item counts as undated.")
            )

    def clean_seen(self) -> Values:
        try:
            seen = json.loads(self.cleaned_data["seen"])
            fields = {name: str(seen["fields"][name]) for name in TEXT_FIELDS}
            return Values(fields, dict(seen["keywords"]), dict(seen["collections"]))
        except (ValueError, TypeError, KeyError):
            raise ValidationError(_("The form is damaged. Load the page again.")) from None

    def clean(self) -> None:
        if self.errors:
            return
        self.edit = self._edit(seen := self.cleaned_data["seen"])
        try:
            self.edit.difference(self.held)
        except Conflict as conflict:
            message = _("While you were editing, someone changed this to “%s”. Save again to replace it.")
            for name, text in conflict.current.items():
                self.add_error(name, message % shown_value(name, text))
            seen.fields.update(conflict.current)
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seen"] = json.dumps(asdict(seen))

    def _edit(self, seen: Values) -> Edit:
        given = self.cleaned_data
        fields = {
            name: checked_field(name, given[name])
            for name in TEXT_FIELDS
            if name in given and clean_field(name, given[name]) != clean_field(name, seen.fields[name])
        }
        chosen = {each.name: each.pk for each in given["collections"]}
        return Edit(
            fields,
            expected=seen.fields,
            add_keywords={text: 1.0 for text in given["subject"] if text not in seen.keywords},
            remove_keywords=[text for text in seen.keywords if text not in given["subject"]],
            add_collections={name: pk for name, pk in chosen.items() if pk not in seen.collections.values()},
            remove_collections={
                name: pk for name, pk in seen.collections.items() if pk not in chosen.values()
            },
        )

    def _post_clean(self) -> None:
        """The instance is left alone: `edit` is applied in its place."""

    def save(self, commit: bool = True) -> Item:
        return self.instance
