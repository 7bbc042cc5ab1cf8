"""The thesaurus at the librarian's desk: terms of the library's own, and the sense of a word in one item."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from catalog.admin.keywords import sense_field
from catalog.admin.listing import LongListAdmin
from catalog.models import Concept, WordSense
from catalog.models.keywords import NO_SENSE, tidied
from catalog.words import folding

# catalog.words.concepts loads NLTK, so it is imported only where a librarian edits.


class OwnTermForm(forms.ModelForm):
    synonyms = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text=_("One a line. An item has this concept if its record uses the label or a synonym."),
    )
    broader = forms.CharField(
        required=False,
        help_text=_("An English noun such as “boat”, another of your terms, or a concept's name."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        from catalog.words.concepts import broader_than, concept_for

        super().__init__(*args, **kwargs)
        if self.instance.pk:
            names = self.instance.names.exclude(text=self.instance.label).order_by("text")
            self.initial["synonyms"] = "\n".join(name.text for name in names)
            if broader := broader_than(self.instance):
                self.initial["broader"] = (
                    broader.label if concept_for(broader.label) == broader else broader.name
                )

    def clean_label(self) -> str:
        if not folding.key(self.cleaned_data["label"]):
            raise forms.ValidationError(_("A term needs a letter or a digit."))
        return self.cleaned_data["label"]

    def clean_synonyms(self) -> list[str]:
        return [tidied(line) for line in self.cleaned_data["synonyms"].splitlines()]

    def clean_broader(self) -> Concept | None:
        from catalog.words.concepts import concept_for

        if not self.cleaned_data["broader"]:
            return None
        broader = concept_for(self.cleaned_data["broader"])
        if not broader:
            raise forms.ValidationError(
                _("Neither WordNet nor the thesaurus has this. Add it as a term first.")
            )
        if broader.lineage.filter(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("A term cannot lie under itself."))
        return broader


@admin.register(Concept)
class ConceptAdmin(admin.ModelAdmin):
    list_display = ["label", "parent", "definition", "name", "is_own"]
    list_filter = ["is_own"]
    list_select_related = ["parent"]
    search_fields = ["label", "name", "names__text"]

    def get_form(
        self, request: HttpRequest, obj: Concept | None = None, change: bool = False, **options: Any
    ) -> Any:
        if self.has_change_permission(request, obj) if obj else self.has_add_permission(request):
            options["form"] = OwnTermForm
        return super().get_form(request, obj, change, **options)

    def get_fields(self, request: HttpRequest, obj: Concept | None = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return ["label", "name", "definition", "parent"]
        return ["label", "synonyms", "broader", "definition"]

    def has_change_permission(self, request: HttpRequest, obj: Concept | None = None) -> bool:
        return (obj is None or obj.is_own) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Concept | None = None) -> bool:
        return (obj is None or obj.is_own) and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Concept, form: Any, change: bool) -> None:
        from catalog.words.concepts import save_own_term

        save_own_term(obj, form.cleaned_data["synonyms"], form.cleaned_data["broader"])

    def delete_model(self, request: HttpRequest, obj: Concept) -> None:
        from catalog.words.concepts import delete_own_term

        delete_own_term(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        for pk in list(queryset.values_list("pk", flat=True)):
            self.delete_model(request, Concept.objects.get(pk=pk))  # an earlier deletion may have moved it


class WordSenseForm(forms.ModelForm):
    sense = forms.ChoiceField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["sense"] = sense_field(self.instance.text, _("What the word means in this item alone."))
        if self.instance.is_corrected:
            self.initial["sense"] = self.instance.concept.name if self.instance.concept else NO_SENSE


@admin.register(WordSense)
class WordSenseAdmin(LongListAdmin):
    form = WordSenseForm
    list_display = ["text", "picture", "meaning", "is_corrected"]
    list_filter = ["is_corrected", ("concept", admin.EmptyFieldListFilter)]
    list_select_related = ["item", "concept"]
    readonly_fields = ["picture", "meaning"]
    search_fields = ["key"]
    ordering = ["key", "pk"]

    def get_fields(self, request: HttpRequest, obj: WordSense | None = None) -> Any:
        return ["picture", "meaning"] + ["sense"] * self.has_change_permission(request)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        return queryset.filter(key=folding.key(search_term)) if search_term else queryset, False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: WordSense | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: WordSense, form: Any, change: bool) -> None:
        from catalog.words.concepts import correct

        correct(obj, form.cleaned_data["sense"])

    @admin.display(description=_("item"))
    def picture(self, term: WordSense) -> str:
        url = reverse("admin:catalog_item_change", args=[term.item_id])
        picture = '<a href="{}"><img src="{}" alt="" height="48" loading="lazy"> {}</a>'
        return format_html(picture, url, term.item.thumbnail_url, term.item)

    @admin.display(description=_("meaning"), ordering="concept")
    def meaning(self, term: WordSense) -> str | None:
        return f"{term.concept}: {term.concept.definition}" if term.concept else None
