"""Items in the admin. The site registers them, since it can also search them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from catalog.admin import importing, review, showing, upload
from catalog.admin.actions import Action, allowed_actions
from catalog.admin.item_filters import CollectionFilter, DateFilter, MediaFilter
from catalog.admin.item_form import ItemForm
from catalog.admin.listing import LongListAdmin, whole_number
from catalog.curation import roles
from catalog.curation.writing import apply_edits
from catalog.models import Item
from catalog.models.items import TITLE_ORDER
from catalog.models.keywords import keywords_of
from catalog.records import FIELDS

MAIN_FIELDS = ["title", "creator", "date", "description", "subject", "collections", "rights", "identifier"]


class ItemAdmin(LongListAdmin):
    form = ItemForm
    list_display = ["item", "author", "dated", "held_in", "status", "last_change"]
    list_filter = ["state", CollectionFilter, DateFilter, MediaFilter]
    change_form_template = "admin/desk/item.html"
    change_list_template = "admin/desk/items.html"

    def get_urls(self) -> list[URLPattern]:
        return [
            self.own_page("review/", review.queue, "review", roles.VIEW),
            self.own_page("upload/", upload.upload, "upload", roles.ADD),
            self.own_page("import/", importing.begin, "import", roles.EDIT),
            self.own_page("<int:pk>/take-down/", require_POST(_take_down), "take_down", roles.TAKE_DOWN),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).prefetch_related("collections")

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        def on_rows(action: Action) -> Any:
            return lambda _, request, rows: action.perform(request, rows.values_list("pk", flat=True))

        return {name: (on_rows(each), name, each.label) for name, each in allowed_actions(request).items()}

    def get_fieldsets(self, request: HttpRequest, obj: Item | None = None) -> Any:
        main, others = ["state", *MAIN_FIELDS], [name for name in FIELDS if name not in MAIN_FIELDS]
        if self.has_change_permission(request):
            others.append("seen")
        else:
            main[main.index("subject")] = "keyword_list"
        return [(None, {"fields": main}), (_("More of the record"), {"fields": others})]

    def get_readonly_fields(self, request: HttpRequest, obj: Item | None = None) -> list[str]:
        return [] if request.user.has_perm(roles.PUBLISH) else ["state"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Items come with their files, by upload."""
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Item | None = None) -> bool:
        """Items go by takedown."""
        return False

    def save_model(self, request: HttpRequest, obj: Item, form: Any, change: bool) -> None:
        apply_edits({obj.pk: form.edit}, request.user)
        obj.refresh_from_db()

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """The edit held the keywords and collections."""

    def log_change(self, request: HttpRequest, obj: Item, message: Any) -> Any:
        """The edit wrote its own history."""

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect(reverse("admin:catalog_revision_changelist", query={"item": whole_number(object_id)}))

    @admin.display(description=_("title"), ordering=TITLE_ORDER)
    def item(self, item: Item) -> str:
        return showing.pictured(item)

    @admin.display(description=_("creator"))
    def author(self, item: Item) -> str:
        return showing.short(item.creator)

    @admin.display(description=_("date"), ordering="earliest")
    def dated(self, item: Item) -> str:
        return showing.short(item.date)

    @admin.display(description=_("collections"))
    def held_in(self, item: Item) -> str:
        return showing.short(", ".join(each.name for each in item.collections.all()))

    @admin.display(description=_("state"))
    def status(self, item: Item) -> str:
        return showing.state_badge(item)

    @admin.display(description=_("changed"), ordering="modified")
    def last_change(self, item: Item) -> str:
        return showing.moment(item.modified)

    @admin.display(description=_("keywords"))
    def keyword_list(self, item: Item) -> str:
        return "; ".join(keywords_of([item.pk])[item.pk])


def _take_down(request: HttpRequest, pk: int) -> HttpResponseBase:
    return allowed_actions(request)["take_down"].perform(request, [get_object_or_404(Item, pk=pk).pk])
