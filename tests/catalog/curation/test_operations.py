import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.storage import default_storage

from catalog.curation import operations, roles
from catalog.curation.batches import start_undo
from catalog.curation.writing import read_values
from catalog.errors import Conflict, TakenDown
from catalog.images.names import rendition_name
from catalog.ingest.door import Arrival, admit
from catalog.models import Collection, Item, Keyword, State
from catalog.models.curation import Tombstone
from tests.desk import librarian
from tests.library import encoded, plain


def values(item):
    return read_values([item.pk])[item.pk]


def test_an_edit_is_recorded_and_reverts(library):
    item, user = library.add(title="Barn", keywords=["farm"]), librarian(roles.CATALOGUER)
    before = values(item)
    changes = {"title": "Red barn", "date": "1880s", "keywords": ["barn"], "collections": ["Rural"]}
    operations.edit_item(item, changes | {"rights": "cc by 4.0"}, user)
    assert (item.earliest, item.latest) == (18800101, 18891231)
    assert (item.rights_url, item.rights_label) == (
        "http://creativecommons.org/licenses/by/4.0/",
        "CC BY 4.0",
    )
    assert library.ids({"type": "keywords", "text": "red"}) == [item.pk]
    revision = item.revisions.get()
    assert (revision.who, revision.before["title"]) == ("cataloguer", "Barn")
    operations.revert(revision, user)
    assert values(item) == before
    assert library.ids({"type": "keywords", "text": "red"}) == []


def test_a_revert_does_not_overwrite_a_later_change(library):
    item = library.add(title="One")
    operations.edit_item(item, {"title": "Two"}, None)
    operations.edit_item(item, {"title": "Three"}, None)
    with pytest.raises(Conflict, match="title"):
        operations.revert(item.revisions.order_by("pk").first(), None)


def test_a_stale_version_is_refused_and_still_urls_move_on(library):
    item = Item.objects.get(pk=library.add().pk)
    version, url = item.version, item.thumbnail_url
    operations.edit_item(item, {"keywords": ["new"]}, None, version)
    with pytest.raises(Conflict):
        operations.edit_item(item, {"title": "Late"}, None, version)
    assert item.thumbnail_url != url
    assert "immutable" in library.client.get(item.thumbnail_url)["Cache-Control"]


@pytest.mark.parametrize(("role", "allowed"), list(zip(roles.ROLES, (1, 2, 3), strict=True)))
def test_each_role_may_do_what_those_below_it_may(library, role, allowed):
    item, user = library.add(state=State.REVIEW), librarian(role)
    deeds = [
        lambda: operations.edit_item(item, {"title": "New"}, user),
        lambda: operations.edit_item(item, {"state": "published"}, user),
        lambda: operations.take_down([item.pk], user, "Asked for"),
    ]
    for deed in deeds[:allowed]:
        deed()
    for deed in deeds[allowed:]:
        with pytest.raises(PermissionDenied):
            deed()


@pytest.mark.parametrize(
    "changes",
    [{"state": "gone"}, {"page_url": "javascript:alert(1)"}, {"keywords": ["x" * 999]}, {"id": "3"}],
)
def test_a_bad_value_names_its_field(library, changes):
    with pytest.raises(ValidationError) as caught:
        operations.edit_item(library.add(), changes, None)
    assert list(caught.value.message_dict) == list(changes)


def test_merged_and_banned_keywords_are_respected(library):
    item = library.add(keywords=["car"])
    Keyword.objects.create(text="auto", merged_into=Keyword.objects.get(text="car"))
    Keyword.objects.create(text="spam", is_banned=True)
    operations.edit_item(item, {"keywords": ["Auto", "spam"]}, None)
    assert list(values(item).keywords) == ["car"]
    assert not item.revisions.exists()


def test_withdrawal_hides_an_item_everywhere(library):
    item = library.add(title="Secret")
    library.index()
    urls = [
        item.get_absolute_url(),
        item.thumbnail_url,
        f"/api/v1/items/{item.pk}/",
        f"/iiif/3/{item.pk}/info.json",
    ]
    assert {library.client.get(url).status_code for url in urls} == {200}
    operations.withdraw([item.pk], None)
    assert {library.client.get(url).status_code for url in urls} <= {404, 410}
    assert library.ids({"type": "keywords", "text": "secret"}) == []
    assert library.post({"type": "color_histogram", "item": item.pk}).status_code == 400


def test_a_takedown_removes_files_and_bars_their_return(library, tmp_path):
    def arrive(color, location):
        (tmp_path / "a.png").write_bytes(encoded(plain(color)))
        return admit(Arrival(tmp_path / "a.png", "a.png", location)).item

    item = arrive("red", "https://example.org/a.png")
    files = [item.original.file.name, rendition_name(item.original.sha256, "thumbnail")]
    assert all(map(default_storage.exists, files))
    assert operations.take_down([item.pk], None, "Copyright claim") == 1
    assert not any(map(default_storage.exists, files))
    for color, location in (("red", "/elsewhere/b.png"), ("blue", "https://example.org/a.png")):
        with pytest.raises(TakenDown):
            arrive(color, location)
    operations.lift(Tombstone.objects.all())
    assert arrive("red", "https://example.org/a.png")


def test_a_merge_gathers_the_records_and_can_be_undone(library):
    prints = Collection.objects.create(name="Prints")
    keeper = library.add(title="Kept", keywords=["a"], state=State.REVIEW)
    copy = library.add(title="Copy", creator="Hokusai", keywords=["b"], collection=prints)
    before = values(keeper), values(copy)
    batch = operations.merge(keeper.pk, [copy.pk], None)
    merged = values(keeper)
    assert [merged.fields[name] for name in ("title", "creator", "state")] == ["Kept", "Hokusai", "published"]
    assert (set(merged.keywords), set(merged.collections)) == ({"a", "b"}, {"Prints"})
    assert values(copy).fields["state"] == State.WITHDRAWN
    start_undo(batch, None)
    assert (values(keeper), values(copy)) == before


def test_an_identifier_is_no_longer_than_any_database_can_index(library):
    item, longest = library.add(), "".join(chr(0x20000 + 67 * number) for number in range(600))
    operations.edit_item(item, {"identifier": longest}, None)
    assert item.identifier == longest
    with pytest.raises(ValidationError, match="600 characters"):
        operations.edit_item(item, {"identifier": longest + "x"}, None)
