import os
from importlib.util import find_spec

import pytest
from django.test import override_settings

from features.learned import client
from tests.library import sample

PHOTOGRAPHS = {
    "astronaut": "astronaut.png",
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "rocket": "rocket.jpg",
    "left": "motorcycle_left.png",
    "right": "motorcycle_right.png",
}


@pytest.fixture(scope="module")
def _model_process():
    if not (find_spec("torch") and find_spec("transformers")):
        pytest.skip("the semantic extra is not installed (make test EXTRAS=semantic)")
    with override_settings(CBIRD_SEMANTIC=True):
        trouble = client.trouble()
    if trouble and not os.environ.get("CI"):
        client.stop()
        pytest.skip(f"the semantic extra's models cannot be had: {trouble.cause}")
    yield
    client.stop()


@pytest.fixture
def models(_model_process, settings):
    """The real networks, in one process for all of a module's tests."""
    settings.CBIRD_SEMANTIC = True


@pytest.fixture
def no_models(settings, tmp_path):
    """The extra is on, but its models' folder is empty."""
    settings.CBIRD_SEMANTIC = True
    settings.CBIRD_SIGLIP_MODEL = settings.CBIRD_DINO_MODEL = str(tmp_path)
    yield
    client.stop()


@pytest.fixture
def add(library):
    """Adds some of the photographs, with no words in their records, and gives their ids by name."""

    def add(*names, **options):
        return {name: library.add(sample(PHOTOGRAPHS[name], 320), **options).pk for name in names}

    return add
