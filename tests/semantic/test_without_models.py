"""With the extra off, or its models not to be had, everything else works."""

from filelock import FileLock

from catalog.curation import roles
from cbird_site.learning import learn_and_suggest
from features.learned import client
from features.learned.describing import unlearned_stills
from features.models import Attempt
from tests.desk import librarian


def test_text_says_how_to_turn_it_on(library):
    field, cause = library.refusal({"type": "text", "text": "a barge in a gale"})
    assert field == "query.text"
    assert "make run EXTRAS=semantic" in cause


def test_the_search_box_is_a_search_of_records(library):
    item = library.add(title="Ship in a storm")
    library.add(title="Calm")
    assert library.ids({"type": "words", "text": "storm"}) == [item.pk]
    assert b"meaning" not in library.client.get("/search/?q=storm").content


def test_missing_models_stop_nothing_else_and_count_against_no_picture(library, no_models, add, caplog):
    ids = add("left", "right", "cat", title="Untitled")
    library.index()
    learn_and_suggest(1)
    assert "Search by meaning is off" in caplog.text
    assert unlearned_stills().count() == 3
    assert not Attempt.objects.exists()

    assert library.ids({"type": "similar", "item": ids["left"]})[:2] == [ids["left"], ids["right"]]
    assert len(library.ids({"type": "words", "text": "untitled"})) == 3
    assert library.client.get("/search/?q=untitled").status_code == 200
    assert "CBIRD_SIGLIP_MODEL" in library.refusal({"type": "text", "text": "words never asked before"})[1]


def test_only_librarians_see_the_cause(library, no_models):
    cause = client.trouble().cause
    assert cause
    assert cause not in library.refusal({"type": "text", "text": "words never asked before"})[1]
    librarian(roles.CATALOGUER, library.client)
    assert b"The models cannot be had" in library.client.get("/admin/").content


def test_a_page_does_not_wait_for_the_models(library, settings):
    """Here they never load: the test holds the lock, as a model process does from its start."""
    settings.CBIRD_SEMANTIC = True
    library.add(title="Harbor at dusk")
    (settings.CBIRD_HOME / client.LOCK).write_text("")
    with FileLock(settings.CBIRD_HOME / client.LOCK):
        page = library.client.get("/search/?q=harbor+dusk").content.decode()
    assert "Harbor at dusk" in page
    assert "Search by meaning is starting" in page
