import pytest


@pytest.fixture
def find(library):
    """The titles that a text finds, best first."""

    def titles(text, **options):
        return [
            hit["title"] for hit in library.search({"type": "keywords", "text": text, **options}, limit=100)
        ]

    return titles


@pytest.fixture
def titled(library):
    def add(*titles, **fields):
        return [library.add(title=title, **fields) for title in titles]

    return add
