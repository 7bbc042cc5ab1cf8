"""Librarians make and revoke their own API tokens. Administrators see everyone's."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from catalog.models.tokens import ApiToken


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):
    list_display = ["name", "user", "created", "last_used"]
    list_select_related = ["user"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiToken]:
        tokens = super().get_queryset(request)
        return tokens if request.user.has_perm("auth.change_user") else tokens.filter(user=request.user)

    # A token can do no more than its user, so every librarian may have some.
    def has_view_permission(self, request: HttpRequest, obj: ApiToken | None = None) -> bool:
        return request.user.is_staff

    has_module_permission = has_add_permission = has_delete_permission = has_view_permission

    def has_change_permission(self, request: HttpRequest, obj: ApiToken | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.user = request.user
        obj.secret = obj.issue()

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        """A page of its own: a message would carry the secret through a cookie."""
        context = {"title": _("Your new token"), "token": obj, "opts": self.opts}
        template = "admin/catalog/apitoken/issued.html"
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)
