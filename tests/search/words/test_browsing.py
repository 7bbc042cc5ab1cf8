import pytest
from django.db import connection, transaction
from playwright.sync_api import expect

from catalog.models import Concept, Item, State
from catalog.words.concepts import save_own_term


def listed(client, url):
    return {branch.concept.label: branch.count for branch in client.get(url).context["level"].branches}


def completed(client, typed):
    return client.get("/search/completions/", {"q": typed}).json()["completions"]


def test_the_hierarchy_holds_what_the_library_does_with_true_counts(library, titled, client):
    titled("A beagle and a poodle", "Two beagles", "Tiger", "Robins in an oak", "Happiness")
    assert listed(client, "/concepts/") == {"animal": 4, "plant": 1}
    assert listed(client, "/concepts/animal.n.01/") == {"mammal": 3, "bird": 1}
    assert listed(client, "/concepts/mammal.n.01/") == {"dog": 2, "tiger": 1}
    for concept in Concept.objects.all():
        count = client.get(concept.get_absolute_url()).context["count"]
        assert count == len(library.ids({"type": "filter", "concept": concept.name})) > 0


def test_unpublished_items_show_in_no_count_cover_page_or_completion(library, titled, client):
    beagle, poodle, tulip = titled("beagle", "poodle", "tulip by Zorblatt")
    assert listed(client, "/concepts/") == {"animal": 2, "plant": 1}
    assert completed(client, "zor") == ["zorblatt"]
    Item.objects.exclude(pk=beagle.pk).update(state=State.WITHDRAWN)
    assert listed(client, "/concepts/") == {"animal": 1}
    for url in ("/", "/concepts/", "/concepts/mammal.n.01/", "/concepts/dog.n.01/"):
        page = client.get(url).text.lower()
        assert not any(sign in page for sign in ("poodle", f"/items/{poodle.pk}/", f"/items/{tulip.pk}/"))
    assert client.get("/concepts/poodle.n.01/").status_code == client.get("/concepts/x/").status_code == 404
    assert completed(client, "zor") == completed(client, "poo") == completed(client, "flow") == []


def test_unpublished_items_do_not_move_a_completion_up(titled, client):
    titled("beach", "beach", "beagle")
    titled("beagle", "beagle", state=State.REVIEW)
    assert completed(client, "bea") == ["beach", "beagle"]


def test_an_items_page_links_its_narrowest_concepts(library, client):
    item = library.add(title="A dog on a beach", keywords=["beagle"])
    page = client.get(item.get_absolute_url()).text
    assert "/concepts/beagle.n.01/" in page
    assert "/concepts/beach.n.01/" in page
    assert "/concepts/dog.n.01/" not in page


def test_a_terms_label_stays_text(titled, client):
    titled("A yoal")
    save_own_term(term := Concept(label="<b>yoal</b>"), ["yoal"], None)
    for url in ("/concepts/", term.get_absolute_url()):
        assert "&lt;b&gt;yoal" in client.get(url).text
        assert "<b>yoal" not in client.get(url).text


def test_completion_finishes_the_last_words_commonest_first(library, titled, client):
    titled("Polar bears", "Police at a café", "police horse", "東京タワー", "Geese")
    library.add(creator="Edgar Degas")
    assert completed(client, "POL")[:2] == ["police", "polar bear"]
    assert completed(client, "ice AND (polar b")[0] == "ice AND (polar bear"
    assert completed(client, "cafe") == ["café"]
    assert completed(client, "dega") == ["degas"]
    assert completed(client, "geese") == ["goose"]
    assert completed(client, "東") == ["東京タワー"]
    assert completed(client, "anim") == ["animal"]
    assert [completed(client, typed) for typed in ("", "p", "pol ", '"(', "\0%_", "pol" * 200)] == [[]] * 6


def test_a_misspelling_that_finds_nothing_is_offered_the_librarys_own_word(titled, client):
    def offered(typed):
        meant = client.get("/search/", {"q": typed}).context["meant"]
        return meant and meant.words

    *_, hidden = titled("Landscape with a windmill", "Harbor at dusk", "A tulip")
    Item.objects.filter(pk=hidden.pk).update(state=State.WITHDRAWN)
    assert offered("lanscapes AND (windmil)") == "landscape AND (windmill)"
    assert 'href="/search/?q=landscape">Did you mean' in client.get("/search/?q=lanscape").text
    assert [offered(typed) for typed in ("lanscape harbor", "tullip", "zzzz", "ﾞﾞﾞﾞ x1")] == [None] * 4


def test_a_visitor_completes_a_word_and_browses_by_keyboard_and_mouse(titled, page):
    titled("Two beagles", "A beach")
    page.goto("/")
    box = page.locator("#search [name=q]")
    box.press_sequentially("bea")
    expect(page.get_by_role("option")).to_have_text(["beach", "beagle"])
    box.press("ArrowUp")
    expect(box).to_have_value("beagle")
    box.press("Enter")
    expect(page.locator("#results .title")).to_have_text(["Two beagles"])

    box.fill("anim")
    page.get_by_role("option", name="animal").click()
    expect(page.get_by_text("“animal” also finds: beagle")).to_be_visible()

    page.get_by_role("link", name="Concepts").click()
    page.get_by_role("link", name="Animal").click()
    page.get_by_role("link", name="See its one picture").click()
    expect(page.get_by_text("Concept: animal")).to_be_visible()
    expect(page.locator("#results .title")).to_have_text(["Two beagles"])


def test_a_name_that_no_database_can_hold_is_not_found(library, client):
    assert client.get("/concepts/a%00b/").status_code == 404


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite orders texts by their bytes")
def test_completion_does_not_depend_on_the_databases_collation(titled, client):
    titled("A beach")
    with transaction.atomic(), connection.cursor() as cursor:
        # In Czech, "ch" is a letter of its own, which comes after "h".
        cursor.execute('ALTER TABLE catalog_itemterm ALTER key TYPE text COLLATE "cs-x-icu"')
        assert completed(client, "beac") == ["beach"]
        transaction.set_rollback(True)
