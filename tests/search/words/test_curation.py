import pytest
from django.contrib.auth.models import Permission, User

from catalog.models import Concept, Item, ItemTerm, Keyword
from catalog.models.keywords import keywords_of

KEYWORDS = "/admin/catalog/keyword/"
CONCEPTS = "/admin/catalog/concept/"


@pytest.fixture
def submit(library, admin_client):
    """Posts an admin form, and gives its errors."""

    def post(url, **fields):
        response = admin_client.post(url, fields)
        return {} if response.status_code == 302 else dict(response.context["adminform"].form.errors)

    return post


def shown(item):
    return keywords_of([item.pk])[item.pk]


def ids(*texts):
    return [Keyword.objects.get(text=text).pk for text in texts]


def test_keywords_that_differ_in_case_are_one(library, submit):
    library.add(keywords=["Église", "sea"])
    assert shown(library.add(keywords=["ÉGLISE", "église", " Sea "])) == ["Église", "sea"]
    assert "text" in submit(f"{KEYWORDS}add/", text="SEA")


def test_a_keywords_sense_holds_in_titles_too_and_can_be_taken_back(library, find, submit, admin_client):
    library.add(title="Two cranes")
    library.add(title="tagged", keywords=["crane"])
    url = f"{KEYWORDS}{ids('crane')[0]}/change/"
    assert b"lifts and moves heavy objects" in admin_client.get(url).content
    assert submit(url, text="crane", sense="crane.n.04") == {}
    library.add(title="A later crane")
    assert (find("bird"), len(find("device"))) == ([], 3)
    assert "sense" in submit(url, text="crane", sense="dog.n.01")
    assert submit(url, text="crane", sense="none") == {}
    assert find("bird OR device") == []
    assert submit(f"{KEYWORDS}{ids('crane')[0]}/delete/", post="yes") == {}
    assert len(find("bird")) == 2


def test_a_sense_corrected_in_one_item_outlasts_edits(find, titled, submit):
    item, _ = titled("Crane", "Another crane")
    url = f"/admin/catalog/wordsense/{ItemTerm.objects.get(item=item).pk}/change/"
    assert submit(url, sense="crane.n.04") == {}
    Item.objects.filter(pk=item.pk).update(title="Cranes in a marsh")
    assert (find("device"), find("bird")) == (["Cranes in a marsh"], ["Another crane"])
    assert submit(url, sense="") == {}
    assert find("device") == []


def test_merged_keywords_become_one_and_the_old_word_still_finds_them(library, find, submit):
    first = library.add(title="first", keywords=["NYC", "Gotham"])
    second = library.add(title="second", keywords=["NYC"])
    third = library.add(title="third", keywords=["Big Apple"])
    submit(f"{KEYWORDS}{ids('Big Apple')[0]}/change/", text="Big Apple", merged_into=ids("Gotham")[0])
    library.add(title="fourth", keywords=["nyc"])
    submit(KEYWORDS, action="merge", _selected_action=ids("NYC", "Gotham"))
    later = library.add(title="later", keywords=["big apple"])
    assert shown(first) == shown(second) == shown(third) == shown(later) == ["NYC"]
    assert len(find("gotham", expand=False)) == len(find('"big apple"')) == 5
    assert "merged_into" in submit(
        f"{KEYWORDS}{ids('NYC')[0]}/change/", text="NYC", merged_into=ids("NYC")[0]
    )


def test_a_ban_holds_for_later_items_and_can_be_lifted(library, find, submit):
    item = library.add(title="first", keywords=["poodle", "park"])
    gone = library.add(keywords=["poodle"])
    submit(KEYWORDS, action="ban", _selected_action=ids("poodle"))
    gone.delete()
    assert (shown(item), shown(library.add(keywords=["Poodle"]))) == (["park"], [])
    assert find("poodle OR dog") == []
    submit(KEYWORDS, action="lift_ban", _selected_action=ids("poodle"))
    assert find("dog") == ["first"]


def test_own_terms_join_the_hierarchy(library, find, titled, submit, admin_client):
    titled("Two Shetland yoals", "A sixareen", "Shetland pony")
    assert submit(f"{CONCEPTS}add/", label="Norse craft", broader="boat") == {}
    assert (
        submit(f"{CONCEPTS}add/", label="Shetland yoal", synonyms="sixareen\n", broader="norse craft") == {}
    )
    library.add(title="later", description="A sixareen, drawn up")
    boats = {"Two Shetland yoals", "A sixareen", "later"}
    assert set(find("vehicle")) == set(find("Norse craft")) == set(find("sixareen")) == boats

    url = f"{CONCEPTS}{Concept.objects.get(label='Norse craft').pk}/"
    assert b'value="boat"' in admin_client.get(f"{url}change/").content
    assert "broader" in submit(f"{url}change/", label="Norse craft", broader="sixareen")
    assert "broader" in submit(f"{url}change/", label="Norse craft", broader="zorblatt")
    assert submit(f"{url}change/", label="Norse craft", broader="toy") == {}
    assert (find("vehicle"), set(find("toy"))) == ([], boats)
    assert submit(f"{url}delete/", post="yes") == {}
    assert (find("norse craft"), set(find("toy"))) == ([], boats)
    assert [one.label for one in Concept.objects.get(label="Shetland yoal").path()] == [
        "toy",
        "Shetland yoal",
    ]


def test_wordnets_concepts_can_be_read_but_not_changed(titled, admin_client):
    titled("beagle")
    url = f"{CONCEPTS}{Concept.objects.get(label='dog').pk}/"
    assert b"dog.n.01" in admin_client.get(f"{url}change/").content
    assert admin_client.post(f"{url}change/", {"label": "cat"}).status_code == 403
    assert admin_client.post(f"{url}delete/", {"post": "yes"}).status_code == 403


def test_every_page_opens_for_someone_who_may_only_view(library, client):
    library.add(keywords=["Cafés"])
    reader = User.objects.create(username="reader", is_staff=True)
    reader.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(reader)
    for model in ("keyword", "concept", "wordsense"):
        [row] = client.get(f"/admin/catalog/{model}/", {"q": "cafe"}).context["cl"].result_list
        assert client.get(f"/admin/catalog/{model}/{row.pk}/change/").status_code == 200
