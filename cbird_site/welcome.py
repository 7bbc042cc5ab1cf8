"""The one-time link that creates the first librarian, so that no library ever has a default password."""

from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

LINK_LIFETIME = timedelta(days=1)
_PURPOSE = "first librarian"


def welcome_path() -> str | None:
    """A fresh link, unless the library has a user already."""
    return None if User.objects.exists() else reverse("welcome", args=[signing.dumps("", salt=_PURPOSE)])


@never_cache
def first_librarian(request: HttpRequest, token: str) -> HttpResponse:
    try:
        signing.loads(token, salt=_PURPOSE, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        raise Http404 from None
    with transaction.atomic():
        if User.objects.exists():
            raise Http404
        form: UserCreationForm[User] = UserCreationForm(
            request.POST or None, instance=User(is_staff=True, is_superuser=True)
        )
        if form.is_valid():
            login(request, form.save())
            return redirect("admin:index")
    return render(request, "setup/welcome.html", {"form": form})
