"""Keywords at the librarian's desk: choose a sense, merge, ban."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from catalog.admin.listing import LongListAdmin, count_of
from catalog.models import ItemKeyword, Keyword
from catalog.models.changes import editing
from catalog.models.keywords import NO_SENSE, USABLE
from catalog.words import folding


def sense_field(word: str, help_text: Any = "") -> forms.ChoiceField:
    """A choice among WordNet's senses of a word."""
    from catalog.words import hierarchy, senses  # these load NLTK

    choices = [("", _("Choose from the context")), (NO_SENSE, _("No concept"))]
    for synset in senses.all_senses(word):
        broader = hierarchy.parent(synset) or next(iter(hierarchy.ancestors(synset)), synset)
        choices.append((synset.name, f"{hierarchy.label(broader)}: {synset.definition}"))  # type: ignore[arg-type]
    return forms.ChoiceField(
        choices=choices, required=False, widget=forms.RadioSelect, label=_("Sense"), help_text=help_text
    )


class KeywordForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "sense" in self.fields:
            self.fields["sense"] = sense_field(self.instance.text, self.fields["sense"].help_text)

    def clean(self) -> dict[str, Any] | None:
        if self.instance.pk and folding.key(self.cleaned_data.get("text", "")) != self.instance.key:
            self.cleaned_data["sense"] = ""  # the choices were the old word's
        return super().clean()


@admin.register(Keyword)
class KeywordAdmin(LongListAdmin):
    form = KeywordForm
    list_display = ["text", "item_count", "sense", "merged_into", "is_banned"]
    list_filter = ["is_banned", ("merged_into", admin.EmptyFieldListFilter)]
    list_select_related = ["merged_into"]
    ordering = ["caseless"]
    search_fields = ["key"]
    autocomplete_fields = ["merged_into"]
    readonly_fields = ["senses_in_items"]
    actions = ["merge", "ban", "lift_ban"]

    def get_fields(self, request: HttpRequest, obj: Keyword | None = None) -> Any:
        return (
            ["text", "sense", "senses_in_items", "merged_into", "is_banned"] if obj else ["text", "is_banned"]
        )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        uses = count_of(ItemKeyword.objects.filter(keyword=OuterRef("pk")))
        return super().get_queryset(request).annotate(uses=uses)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        return super().get_search_results(request, queryset, folding.key(search_term))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        with editing():
            for keyword in queryset:
                keyword.delete()

    @admin.display(description=_("items"), ordering="uses")
    def item_count(self, keyword: Any) -> int:
        return keyword.uses

    @admin.display(description=_("In single items"))
    def senses_in_items(self, keyword: Keyword) -> str:
        url = reverse("admin:catalog_wordsense_changelist", query={"key": keyword.key})
        return format_html('<a href="{}">{}</a>', url, _("See and correct its sense item by item"))

    @admin.action(description=_("Merge selected keywords into the most used one"), permissions=["change"])
    def merge(self, request: HttpRequest, queryset: QuerySet) -> None:
        keywords = list(queryset.filter(USABLE).order_by("-uses", "pk"))
        if len(keywords) < 2:
            self.message_user(request, _("Select at least two keywords that are in use."), messages.ERROR)
            return
        self._set(request, keywords[1:], merged_into=keywords[0])
        self.message_user(request, _("The keywords were merged into “%s”.") % keywords[0])

    @admin.action(description=_("Ban selected keywords"), permissions=["change"])
    def ban(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._set(request, list(queryset), is_banned=True)
        self.message_user(request, _("The keywords were taken off their items."))

    @admin.action(description=_("Lift the ban on selected keywords"), permissions=["change"])
    def lift_ban(self, request: HttpRequest, queryset: QuerySet) -> None:
        self._set(request, list(queryset), is_banned=False)
        self.message_user(request, _("The keywords are back on their items."))

    def _set(self, request: HttpRequest, keywords: list[Keyword], **values: Any) -> None:
        with editing():
            for keyword in keywords:
                for name, value in values.items():
                    setattr(keyword, name, value)
                keyword.save()
                self.log_change(request, keyword, [{"changed": {"fields": list(values)}}])
