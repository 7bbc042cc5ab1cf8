import pytest

from search.clauses import CLAUSES


@pytest.fixture
def find(library, monkeypatch):
    """The titles that a text finds, best first."""
    monkeypatch.setitem(CLAUSES, "keywords", "keywords.Keywords")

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
