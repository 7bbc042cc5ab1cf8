"""Librarians for tests."""

import lxml.html
from django.contrib.auth.models import Group, User
from django.utils.module_loading import import_string
from django_q.models import OrmQ

PASSWORD = "a long pass phrase"


def librarian(role, client=None):
    """A user with this role, whose name is the role's in lower case. The client, if given, is signed in."""
    user = User.objects.create_user(role.lower(), password=PASSWORD, is_staff=True)
    user.groups.add(Group.objects.get(name=role))
    if client:
        client.force_login(user)
    return user


def sign_in(page, library, role):
    """Sign in both the library's client and the browser."""
    user = librarian(role, library.client)
    page.goto("/admin/login/")
    cookie = {"name": "sessionid", "value": library.client.cookies["sessionid"].value, "url": page.url}
    page.context.add_cookies([cookie | {"url": page.url.removesuffix("admin/login/")}])
    return user


def form_values(response):
    """What a browser would send for the page's main form, untouched."""
    [form] = lxml.html.fromstring(response.content).xpath("//main//form[.//textarea]")
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value.replace("\n", "\r\n"))
    return values


def run_queued_tasks():
    """Do what the workers would with the queue."""
    for queued in OrmQ.objects.order_by("pk"):
        queued.delete()
        import_string(queued.func())(*queued.args())
