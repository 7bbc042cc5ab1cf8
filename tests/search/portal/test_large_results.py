from catalog.models import Collection, State


def test_facets_of_many_results_say_that_they_are_estimates(library, client, monkeypatch):
    for creator in ["Degas"] * 9 + ["Monet"] * 3:
        library.add(creator=creator)

    def creators():
        (facet,) = client.get("/search/facets/").context["facets"]
        return {label: count for label, _url, count in facet.values}

    assert creators() == {"Degas": "9", "Monet": "3"}
    monkeypatch.setattr("search.portal.facets.MOST_COUNTED", 11)
    assert creators() in ({"Degas": "about 9", "Monet": "about 3"}, {"Degas": "about 10", "Monet": "about 2"})


def test_the_home_page_shows_the_collections_with_most_published_items(library, client, monkeypatch):
    monkeypatch.setattr("search.portal.home.MOST_COLLECTIONS", 2)
    waiting, small, parent, whole = (
        Collection.objects.create(name=name) for name in ("waiting", "small", "parent", "whole")
    )
    part = Collection.objects.create(name="part", parent=parent)
    for _ in range(5):
        library.add(collection=waiting, state=State.REVIEW)
    for collection in (small, whole, whole, part, part):
        library.add(collection=collection)
    library.add(collection=parent).collections.add(part)
    cards = client.get("/").context["collections"]
    assert [(card.title, card.detail) for card in cards] == [
        ("parent", "3 pictures"),
        ("whole", "2 pictures"),
    ]
