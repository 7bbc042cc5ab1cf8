import json


def results(client, **clause):
    return client.get("/search/", {"clause": json.dumps(clause)})


def test_a_chip_shows_the_item_that_is_its_example(library, client):
    item = library.add()
    assert (
        f'<img src="/items/{item.pk}/stills/0/thumbnail.jpg"'
        in results(client, type="similar", item=item.pk).text
    )


def test_a_chip_names_a_video_however_its_id_is_written(library, client):
    item = library.add(title="Harbour")
    assert "Shots of Harbour" in results(client, type="filter", video=f"{item.pk}.0").text


def test_half_a_surrogate_pair_is_refused(library, client):
    for clause in ({"type": "filter", "media": "\ud800"}, {"type": "filter", "\ud800": 1}):
        assert library.post(clause).status_code == results(client, **clause).status_code == 400
