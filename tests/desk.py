"""Librarians for tests."""

from django.contrib.auth.models import Group, User

PASSWORD = "a long pass phrase"


def librarian(role, client=None):
    """A user with this role, whose name is the role's in lower case. The client, if given, is signed in."""
    user = User.objects.create_user(role.lower(), password=PASSWORD, is_staff=True)
    user.groups.add(Group.objects.get(name=role))
    if client:
        client.force_login(user)
    return user
