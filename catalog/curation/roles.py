"""Who may do what. A role is a group of Django permissions, which the admin and the API both check."""

from typing import Any

from django.apps import AppConfig
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

CATALOGUER, CURATOR, ADMINISTRATOR = ROLES = ("Cataloguer", "Curator", "Administrator")

VIEW = "catalog.view_item"
ADD = "catalog.add_item"
EDIT = "catalog.change_item"
PUBLISH = "catalog.publish_item"
TAKE_DOWN = "catalog.delete_item"
ADD_COLLECTION = "catalog.add_collection"

_LIBRARY_APPS = {"catalog", "crawler", "features", "search"}
_CATALOGUED = {"item", "keyword", "collection"}
_IRREVERSIBLE = {"delete_item", "delete_original", "delete_still", "delete_tombstone", "delete_revision"}

# A Django user, or None for the operator in a shell, who may do everything.
Actor = Any


def require(user: Actor, permission: str) -> None:
    if user is not None and not user.has_perm(permission):
        needed = {PUBLISH: CURATOR, TAKE_DOWN: ADMINISTRATOR}.get(permission, CATALOGUER)
        raise PermissionDenied(_("This needs the role of %s.") % needed.lower())


def signature(user: Actor) -> dict[str, Any]:
    """The fields of a `Deed`."""
    return {"user": user, "who": user.get_username() if user else ""}


def lowest_role(app: str, codename: str) -> str:
    """Each role may do all that the ones before it may."""
    verb, _separator, model = codename.partition("_")
    if app not in _LIBRARY_APPS or codename in _IRREVERSIBLE:
        return ADMINISTRATOR
    if verb == "view" or (verb in ("add", "change") and model in _CATALOGUED):
        return CATALOGUER
    return CURATOR


def install_roles(app_config: AppConfig, **_options: Any) -> None:
    """After migrating, share out an app's permissions."""
    create_permissions(app_config, verbosity=0)
    app = app_config.label
    if app not in (*_LIBRARY_APPS, "auth"):  # django-q2's would let their holder run any function
        return
    permissions = Permission.objects.filter(content_type__app_label=app)
    for rank, role in enumerate(ROLES):
        granted = [each for each in permissions if ROLES.index(lowest_role(app, each.codename)) <= rank]
        if granted:
            Group.objects.get_or_create(name=role)[0].permissions.add(*granted)
