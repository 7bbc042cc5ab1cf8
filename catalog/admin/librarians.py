"""Accounts, each with one role in place of Django's groups and permissions."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm, UserCreationForm
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from catalog.curation import roles

ROLE_CHOICES = [
    (roles.CATALOGUER, _("Cataloguer: uploads, describes and imports")),
    (roles.CURATOR, _("Curator: also publishes, withdraws, merges and crawls")),
    (roles.ADMINISTRATOR, _("Administrator: also takes items down and manages accounts")),
]


def _role_field() -> forms.ChoiceField:
    return forms.ChoiceField(label=_("Role"), choices=ROLE_CHOICES, widget=forms.RadioSelect)


def _role_of(user: User) -> str:
    held = {group.name for group in user.groups.all()}
    return next((role for role in reversed(roles.ROLES) if role in held), "")


class NewLibrarianForm(UserCreationForm):
    role = _role_field()


class LibrarianForm(UserChangeForm):
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = _role_of(self.instance)
        self.fields["role"].required = False


admin.site.unregister([User, Group])


@admin.register(User)
class LibrarianAdmin(auth_admin.UserAdmin):
    form, add_form = LibrarianForm, NewLibrarianForm
    list_display = ["username", "first_name", "last_name", "shown_role", "is_active", "last_login"]
    list_filter = ["is_active"]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "role"]})]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).prefetch_related("groups")

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if not obj:
            return self.add_fieldsets
        # Nobody can lock themselves out.
        is_fixed = obj == request.user or not self.has_change_permission(request, obj)
        standing = (
            ["shown_role"] if is_fixed else ["is_active"] if obj.is_superuser else ["role", "is_active"]
        )
        return [(None, {"fields": ["username", "password", "first_name", "last_name", "email", *standing]})]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["shown_role"]

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Whoever could set a superuser's password would be one."""
        is_above = obj and obj.is_superuser and not request.user.is_superuser
        return not is_above and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        may = obj != request.user and self.has_change_permission(request, obj)
        return may and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        role = form.cleaned_data["role"] if obj != request.user else ""
        obj.is_staff |= bool(role)
        obj.save()
        if role:
            obj.groups.remove(*Group.objects.filter(name__in=roles.ROLES))
            obj.groups.add(Group.objects.get(name=role))

    @admin.display(description=_("role"))
    def shown_role(self, user: User) -> Any:
        return (
            _("Superuser")
            if user.is_superuser
            else str(dict(ROLE_CHOICES).get(_role_of(user), "")).split(":")[0]
        )
