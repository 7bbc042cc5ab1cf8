import json
import math
import re
import threading
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from catalog.models import Collection, Item, State, Tombstone
from catalog.models.keywords import add_keywords
from search import admission, engine
from search.library import current_library
from search.models import Upload
from search.portal.state import Chip, SearchState, search_url
from tests.desk import librarian
from tests.library import encoded, plain

chips = st.builds(
    Chip,
    st.dictionaries(st.text(), st.text() | st.integers()),
    st.sampled_from([0.5, 1, 2]),
    st.booleans(),
    st.booleans(),
)


@given(st.from_regex(r"([\w&+#%]+( [\w\"]+)?)?", fullmatch=True), st.lists(chips, max_size=4))
def test_a_search_survives_its_url(words, chips):
    state = SearchState(words, tuple(chips))
    assert SearchState.parse(QueryDict(urlsplit(state.url()).query)) == state


def test_a_mangled_link_gets_a_message(library, client):
    for parameters in ({"s": "abc"}, {"clause": "[1"}, {"clause": "{}"}, {"clause": "{}", "edit": "7"}):
        for path in ("/search/", "/search/facets/"):
            assert client.get(path, parameters).status_code == 400


def test_a_results_page_makes_as_many_queries_for_forty_results_as_for_one(library, client):
    def queries():
        client.get("/search/?q=boat")
        with CaptureQueriesContext(connection) as captured:
            client.get("/search/?q=boat")
        return len(captured)

    library.add(title="boat")
    few = queries()
    for _ in range(40):
        library.add(title="boat")
    assert queries() == few


def test_an_estimated_count_says_so(library, client, monkeypatch):
    library.add()
    assert library.post({"type": "filter"}).json()["count_is_estimate"] is False
    best = engine._best
    monkeypatch.setattr(
        engine, "_best", lambda *given: (replace((got := best(*given))[0], is_estimate=True), got[1])
    )
    assert library.post({"type": "filter"}).json()["count_is_estimate"] is True
    assert "About 1 result" in client.get("/search/").text


def test_a_records_text_stays_text(library, client):
    text = '</script><img src=x onerror="alert(1)">'
    item = library.add(
        title=text, creator=text, description=text, rights=text, page_url="javascript:alert(1)"
    )
    for url in ("/", "/search/", "/search/facets/", item.get_absolute_url()):
        page = client.get(url).text
        assert "<img src=x" not in page
        assert 'href="javascript' not in page
    assert json.loads(re.search(r'ld\+json">(.*?)</script>', page)[1])["name"] == text


def test_a_withdrawn_item_is_on_no_page(gallery, client):
    item = gallery["Tabby cat"]
    urls = ("/", "/search/", "/sitemap-items.xml", gallery["Fence"].get_absolute_url())
    assert all(item.get_absolute_url() in client.get(url).text for url in urls)
    Item.objects.filter(pk=item.pk).update(state=State.WITHDRAWN)
    assert not any(item.get_absolute_url() in client.get(url).text for url in urls)
    assert (
        client.get(item.get_absolute_url()).status_code == client.get(item.thumbnail_url).status_code == 404
    )
    Tombstone.objects.create(item_id=item.pk, name="private name", reason="private reason")
    gone = client.get(item.get_absolute_url())
    assert (gone.status_code, "private" in gone.text) == (410, False)


def test_an_empty_library_and_one_that_is_indexing_say_so(library, client):
    assert "cbird ingest FOLDER" in client.get("/").text
    library.add()
    cache.clear()
    assert "<progress" in client.get("/search/?q=nothing").text


def test_an_upload_expires(library, client):
    token = client.post("/api/v1/uploads/", {"image": SimpleUploadedFile("a", encoded(plain("red")))}).json()[
        "upload"
    ]
    assert client.get(f"/uploads/{token}/preview.jpg").status_code == 200
    Upload.objects.update(added=timezone.now() - timedelta(days=2))
    assert client.get(f"/uploads/{token}/preview.jpg").status_code == 404
    assert "expired" in library.refusal({"type": "similar", "upload": token})[1]


def test_a_link_nested_to_any_depth_gets_a_message(library, client):
    for depth in range(700, 1000, 10):
        clause = '{"type":"filter","x":' + "[" * depth + "]" * depth + "}"
        assert client.get("/search/", {"clause": clause}).status_code == 400


def test_a_busy_library_does_not_blame_the_search(library, client, monkeypatch):
    item = library.add()
    clause = json.dumps({"type": "object", "item": item.pk})
    monkeypatch.setattr(admission, "_places", threading.Semaphore(0))
    for path in ("/search/", "/search/facets/", f"/items/{item.pk}/why/"):
        assert client.get(path, {"clause": clause}).status_code == 429


def test_the_home_page_bears_items_that_arrive_while_the_snapshot_is_read(library, client):
    library.add()
    current_library().item_of_still[0] = 1000
    assert client.get("/").status_code == 200


def test_a_label_map_goes_with_its_item_although_the_snapshot_lags(library, client):
    withdrawn, deleted = library.add(), library.add()
    current_library().fresh_until = math.inf
    Item.objects.filter(pk=withdrawn.pk).update(state=State.WITHDRAWN)
    Item.objects.filter(pk=deleted.pk).delete()
    for item in (withdrawn, deleted):
        assert client.get(f"/api/v1/items/{item.pk}/regions.png").status_code == 404


def test_a_lost_original_is_not_found(library, client):
    item = library.add()
    librarian("Cataloguer", client)
    assert client.get(f"/items/{item.pk}/original").getvalue() == (library.folder / item.name).read_bytes()
    default_storage.delete(str(item.original.file))
    assert client.get(f"/items/{item.pk}/original").status_code == 404


def test_nothing_found_offers_each_word_less_but_not_the_whole_library(gallery, client):
    offers = client.get("/search/?q=the airplane at night").context["looser"]
    assert [(each.dropped, each.url, each.count) for each in offers] == [("night", "/search/?q=airplane", 2)]
    assert client.get("/search/?q=night").context["looser"] == []


def test_a_collection_is_found_by_its_name_and_introduced_unless_it_is_unpublished(gallery, library, client):
    Collection.objects.filter(name="Outdoors").update(description="Given by <the> flying club")
    page = client.get(client.get("/search/?q=outdoors").context["named_url"])
    assert page.context["answer"].count == 2
    assert "Given by &lt;the&gt; flying club" in page.text
    assert "flying club" not in client.get(page.context["chips"][0].negate_url).text

    library.add(
        state=State.REVIEW, collection=Collection.objects.create(name="Bequest", description="Secret")
    )
    assert "Bequest" not in client.get("/search/?q=bequest").text
    assert "Secret" not in client.get(search_url(type="filter", collection="Bequest")).text


def test_sorting_by_date_says_why_it_shows_fewer(gallery, client):
    url = search_url(type="similar", item=gallery["Fence"].pk)
    assert "only close matches" in client.get(f"{url}&sort=oldest").text
    assert "only close matches" not in client.get(url).text + client.get("/search/?q=cat&sort=oldest").text


def test_words_that_only_stood_near_a_picture_are_folded_away(library, client):
    item = library.add(keywords=["harbour"])
    add_keywords(item, {"possibly": 0.15})
    shown, folded = client.get(item.get_absolute_url()).text.split('<details class="lesser">')
    assert ("harbour" in shown, "possibly" in shown, "possibly" in folded) == (True, False, True)


def test_the_box_invites_a_description_only_where_meaning_is_searched(library, client, settings):
    assert "Describe a picture" not in client.get("/concepts/").text
    settings.CBIRD_SEMANTIC = True
    assert "Describe a picture" in client.get("/concepts/").text
