from catalog.iiif import presentation
from catalog.models import Collection, State
from tests.library import plain


def manifests_under(client, url):
    """Every manifest that a viewer reaches from a collection."""
    found = set()
    for member in client.get(url).json()["items"]:
        found |= {member["id"]} if member["type"] == "Manifest" else manifests_under(client, member["id"])
    return found


def test_a_manifest_leads_to_its_picture(library, client):
    item = library.add(
        plain("red", (60, 40)),
        title="Café",
        creator="Ito",
        keywords=["tea"],
        rights="https://creativecommons.org/licenses/by/4.0/",
        collection=Collection.objects.create(name="Prints"),
    )
    manifest = client.get(f"/iiif/3/{item.pk}/manifest").json()
    assert next(iter(manifest)) == "@context"
    assert manifest["label"] == {"none": ["Café"]}
    assert manifest["rights"] == "http://creativecommons.org/licenses/by/4.0/"
    facts = {fact["label"]["none"][0]: fact["value"]["none"] for fact in manifest["metadata"]}
    assert (facts["Creator"], facts["Keywords"]) == (["Ito"], ["tea"])
    [canvas] = manifest["items"]
    [painting] = canvas["items"][0]["items"]
    assert (canvas["width"], canvas["height"], painting["target"]) == (60, 40, canvas["id"])
    links = [manifest, painting["body"], *manifest["thumbnail"], *manifest["partOf"], *manifest["seeAlso"]]
    assert [client.get(link["id"]).status_code for link in links] == [200] * 5
    assert client.get(painting["body"]["service"][0]["id"] + "/info.json").json()["width"] == 60


def test_text_is_never_taken_for_markup(library, client):
    item = library.add(description="<img src=x>", rights="Ask first")
    manifest = client.get(f"/iiif/3/{item.pk}/manifest").json()
    assert manifest["summary"] == {"none": ["<span>&lt;img src=x&gt;</span>"]}
    assert "rights" not in manifest
    assert manifest["requiredStatement"]["value"] == {"none": ["Ask first"]}


def test_collections_list_what_is_published_in_parts(library, client, monkeypatch):
    monkeypatch.setattr(presentation, "PART", 3)
    prints, secret = (Collection.objects.create(name=name) for name in ("Prints", "Secret gift"))
    printed = [library.add(collection=prints) for _ in range(7)]
    loose = library.add()
    library.add(collection=prints, state=State.WITHDRAWN)
    library.add(collection=secret, state=State.REVIEW)

    def urls(items):
        return {f"http://testserver/iiif/3/{item.pk}/manifest" for item in items}

    assert manifests_under(client, f"/iiif/3/collection/{prints.pk}") == urls(printed)
    assert manifests_under(client, "/iiif/3/collection/top") == urls([*printed, loose])
    assert len(client.get(f"/iiif/3/collection/{prints.pk}").json()["items"]) == 3
    assert b"Secret" not in client.get("/iiif/3/collection/top").content
    assert client.get(f"/iiif/3/collection/{secret.pk}").status_code == 404
