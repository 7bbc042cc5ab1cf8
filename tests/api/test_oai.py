"""OAI-PMH, as a real harvester sees it."""

from datetime import UTC, datetime

import pytest
from lxml import etree
from oaipmh_scythe import Scythe

from catalog.curation import operations
from catalog.models import Collection, Item, State
from catalog.models.feed import FeedEntry
from catalog.oai import repository

NAMES = {"o": repository.OAI}


@pytest.fixture
def harvester(library, live_server, monkeypatch):
    monkeypatch.setattr(repository, "PAGE", 2)
    monkeypatch.setenv("NO_PROXY", "*")
    with Scythe(f"{live_server.url}/oai") as scythe:
        yield scythe


def number(header):
    return int(header.identifier.rpartition(":")[2])


def ask(client, query, path):
    return etree.fromstring(client.get(f"/oai?{query}").content).xpath(path, namespaces=NAMES)


def listed(client, more=""):
    found = ask(client, f"verb=ListIdentifiers&metadataPrefix=oai_dc&{more}", "//o:identifier/text()")
    return [int(text.rpartition(":")[2]) for text in found]


def test_a_harvest_has_what_is_published_and_what_was(library, harvester):
    maps = Collection.objects.create(name="Maps & <charts>")
    kept = [
        library.add(title=f"Map {n}", collection=maps, keywords=["coast"], rights="CC0") for n in range(3)
    ]
    withdrawn, taken_down = library.add(title="Secret"), library.add()
    library.add(state=State.REVIEW, collection=Collection.objects.create(name="Unannounced"))
    operations.withdraw([withdrawn.pk], None)
    operations.take_down([taken_down.pk], None, "A complaint")

    records = list(harvester.list_records())
    assert [(number(each.header), each.deleted) for each in records] == [
        *((item.pk, False) for item in kept),
        (withdrawn.pk, True),
        (taken_down.pk, True),
    ]
    assert (records[0].metadata["title"], records[0].metadata["subject"]) == (["Map 0"], ["coast"])
    assert records[0].metadata["rights"] == ["http://creativecommons.org/publicdomain/zero/1.0/"]
    assert "Secret" not in harvester.get_record(records[3].header.identifier).raw
    assert [(each.setSpec, each.setName) for each in harvester.list_sets()] == [(str(maps.pk), maps.name)]
    assert list(map(number, harvester.list_identifiers(set_=str(maps.pk)))) == [item.pk for item in kept]
    assert harvester.identify().deletedRecord == "persistent"
    assert [each.metadataPrefix for each in harvester.list_metadata_formats()] == ["oai_dc"]


def test_an_edit_during_a_harvest_loses_no_record(library, harvester):
    items = [library.add() for _ in range(5)]
    headers = harvester.list_identifiers()
    seen = [number(next(headers))]
    for item in (items[0], items[3]):
        operations.edit_item(item, {"title": "New"}, None)
    assert [*seen, *map(number, headers)] == [items[n].pk for n in (0, 1, 2, 4, 0, 3)]


def test_a_control_character_never_breaks_the_xml(library, harvester):
    Item.objects.filter(pk=library.add().pk).update(title="a\x01\x0b\x1b\ufffe]]><b>&amp;")
    assert next(harvester.list_records()).metadata["title"] == ["a]]><b>&amp;"]


def test_a_set_holds_the_collections_inside_it_as_they_move(library, client):
    top, other = (Collection.objects.create(name=name) for name in ("Top", "Other"))
    middle = Collection.objects.create(name="Middle", parent=top)
    item = library.add(collection=Collection.objects.create(name="Leaf", parent=middle))
    assert listed(client, f"set={top.pk}") == [item.pk]
    middle.parent = other
    middle.save()
    assert (listed(client, f"set={top.pk}"), listed(client, f"set={other.pk}")) == ([], [item.pk])
    middle.delete()
    assert (listed(client, f"set={other.pk}"), listed(client)) == ([], [item.pk])


def test_both_ends_of_a_period_count(library, client):
    item = library.add()
    FeedEntry.objects.update(changed=datetime(2020, 5, 1, 23, 59, 59, 500_000, UTC))
    for period in (
        "from=2020-05-01&until=2020-05-01",
        "from=2020-05-01T23:59:59Z&until=2020-05-01T23:59:59Z",
    ):
        assert listed(client, period) == [item.pk]
    assert listed(client, "from=2020-05-02") == listed(client, "until=2020-05-01T23:59:58Z") == []


def test_errors_have_the_protocols_codes(library, client):
    unpublished = library.add(state=State.REVIEW)
    listing = "verb=ListRecords&metadataPrefix=oai_dc"
    codes = {
        "": "badVerb",
        "verb=Identify&verb=Identify": "badVerb",
        "verb=Identify&%00=1": "badArgument",
        "verb=ListRecords": "badArgument",
        f"{listing}&from=2020-02-30": "badArgument",
        f"{listing}&from=2020-01-01&until=2021-01-01T00:00:00Z": "badArgument",
        f"{listing}&resumptionToken=0-0..": "badArgument",
        f"{listing}&from=0001-01-01&until=9999-12-31": "noRecordsMatch",
        "verb=ListRecords&resumptionToken=%01junk": "badResumptionToken",
        "verb=ListRecords&metadataPrefix=marc": "cannotDisseminateFormat",
        "verb=ListSets": "noSetHierarchy",
        f"verb=GetRecord&metadataPrefix=oai_dc&identifier=oai:testserver:{unpublished.pk}": "idDoesNotExist",
    }
    assert {query: ask(client, query, "string(o:error/@code)") for query in codes} == codes


def test_a_page_makes_a_fixed_number_of_queries(library, client, django_assert_num_queries):
    for count in (1, 12):
        for _ in range(count):
            library.add(keywords=["coast"])
        with django_assert_num_queries(4):
            client.get("/oai?verb=ListRecords&metadataPrefix=oai_dc")
