"""The forms that tell a batch what to do."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.item_form import KeywordsField, RightsField, widget_for
from catalog.admin.showing import CollectionField, short, shown_value
from catalog.curation.edits import Edit, checked_field, checked_names, field_label
from catalog.records import FIELDS, clean_text


class BatchEditForm(forms.Form):
    placing = forms.ChoiceField(
        label=_("What to do"),
        initial="add",
        choices=[
            ("add", _("Add them to the collection")),
            ("move", _("Move them to it, out of all others")),
            ("remove", _("Take them out of it")),
        ],
    )
    collection = CollectionField(_("Choose…"), label=_("Collection"))
    new_collection = forms.CharField(label=_("Or a new collection"), required=False)
    add_keywords = KeywordsField(label=_("Add keywords"), help_text=_("Put a semicolon between them."))
    remove_keywords = KeywordsField(label=_("Take off keywords"))

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name in FIELDS:
            self.fields[name] = forms.CharField(
                label=field_label(name), required=False, widget=widget_for(name)
            )
            self.fields[f"clear_{name}"] = forms.BooleanField(label=_("Clear"), required=False)
        self.fields["rights"] = RightsField()

    def about_collections(self) -> list[forms.BoundField]:
        return [self[name] for name in ("placing", "collection", "new_collection")]

    def about_keywords(self) -> list[forms.BoundField]:
        return [self["add_keywords"], self["remove_keywords"]]

    def about_fields(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[name], self[f"clear_{name}"]) for name in FIELDS]

    def clean_new_collection(self) -> list[str]:
        try:
            return checked_names("collections", [self.cleaned_data["new_collection"]])
        except ValidationError as error:
            raise ValidationError(error.messages) from None

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        if both := [name for name in FIELDS if given[name] and given[f"clear_{name}"]]:
            raise ValidationError(dict.fromkeys(both, _("Either give a text or clear the field.")))
        collections: dict[str, int | None] = dict.fromkeys(given["new_collection"])
        if collection := given["collection"]:
            collections[collection.name] = collection.pk
        removing = given["placing"] == "remove"
        self.edit = Edit(
            {
                name: checked_field(name, given[name])
                for name in FIELDS
                if given[name] or given[f"clear_{name}"]
            },
            add_keywords=dict.fromkeys(given["add_keywords"], 1.0),
            remove_keywords=given["remove_keywords"],
            add_collections={} if removing else collections,
            remove_collections=collections if removing else {},
            replace=["collections"] if collections and given["placing"] == "move" else [],
        )
        if not self.summary():
            raise ValidationError(_("Nothing would change. Fill in at least one field."))

    def summary(self) -> str:
        edit = self.edit
        lists = (
            (gettext("Move to %s") if edit.replace else gettext("Add to %s"), edit.add_collections),
            (gettext("Take out of %s"), edit.remove_collections),
            (gettext("Tag with %s"), edit.add_keywords),
            (gettext("Take off %s"), edit.remove_keywords),
        )
        parts = [wording % ", ".join(names) for wording, names in lists if names]
        for name, text in edit.fields.items():
            parts.append(f"{field_label(name)}: {shown_value(name, text) or gettext('cleared')}")
        return short(" · ".join(parts), 200)


class TakedownForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        widget=forms.Textarea({"rows": 3}),
        help_text=_("It is kept on the tombstone, and only librarians see it."),
    )

    def clean_reason(self) -> str:
        if not (reason := clean_text(self.cleaned_data["reason"])):
            raise ValidationError(_("A takedown needs a reason."))
        return reason
