"""The results of integrity checks, and a button to start one."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_q.tasks import async_task

from catalog.models.audits import Audit


@admin.register(Audit)
class AuditAdmin(admin.ModelAdmin):
    list_display = ["time", "is_sound", "originals", "repaired", "remaining"]
    readonly_fields = ["time", "originals", "repaired", "remaining", "report"]

    @admin.display(boolean=True, description=gettext_lazy("sound"))
    def is_sound(self, audit: Audit) -> bool:
        return not audit.remaining

    def has_change_permission(self, request: HttpRequest, obj: Audit | None = None) -> bool:
        return False

    has_delete_permission = has_change_permission

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            async_task("cbird_site.preservation.audit.verify_unattended")
            self.message_user(request, _("The check has started. Its result will appear in this list."))
            return redirect("admin:catalog_audit_changelist")
        context = self.admin_site.each_context(request) | {"title": _("Check the library"), "opts": self.opts}
        return TemplateResponse(request, "admin/catalog/audit/start.html", context)
