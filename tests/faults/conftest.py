from datetime import timedelta

import pytest
from django.conf import settings

from features import pending
from features.describing import warm_up
from tests.machines import Machine, write_pictures


@pytest.fixture
def pictures(tmp_path):
    return write_pictures(tmp_path / "pictures", 8)


@pytest.fixture
def warm(library, monkeypatch):
    """This process, ready to be forked in place of a command that would take seconds to start."""
    monkeypatch.setattr(pending, "CLAIM", timedelta(seconds=1))
    warm_up()


@pytest.fixture
def machine(library):
    """Runs commands on the test's library."""
    made = Machine(settings.CBIRD_HOME, {"CBIRD_WORKERS": "1"})
    yield made
    made.stop()
