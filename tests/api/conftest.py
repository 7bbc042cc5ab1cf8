import pytest
from django.test import Client

from catalog.models import ApiToken
from tests.desk import librarian


@pytest.fixture
def bearer(library):
    """Gives the headers of a new librarian's token."""
    return lambda role: {"Authorization": f"Bearer {ApiToken(user=librarian(role), name='test').issue()}"}


@pytest.fixture
def program(bearer):
    """Gives a client that sends the token of a new librarian with that role."""
    return lambda role: Client(headers=bearer(role), enforce_csrf_checks=True)
