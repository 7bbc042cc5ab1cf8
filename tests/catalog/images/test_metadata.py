import io
import struct

import pytest
from PIL import ExifTags, Image

from catalog.images.decoding import open_image
from catalog.images.metadata import embedded_record
from catalog.ingest.filenames import record_from_name
from tests.library import encoded, plain

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
  photoshop:DateCreated="1962-03-04T10:00:00">
<dc:title><rdf:Alt><rdf:li xml:lang="de">Hafen</rdf:li><rdf:li xml:lang="x-default">Café</rdf:li></rdf:Alt></dc:title>
<dc:subject><rdf:Bag><rdf:li>boat</rdf:li><rdf:li>quay</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def record_of(content):
    return embedded_record(open_image(io.BytesIO(content)))


def exif(**tags):
    block = Image.Exif()
    block.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return block


def with_iptc(jpeg, *datasets):
    block = b"".join(struct.pack(">BBBH", 28, *key, len(text)) + text for key, text in datasets)
    resource = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block + b"\0"
    return jpeg[:2] + b"\xff\xed" + struct.pack(">H", len(resource) + 2) + resource + jpeg[2:]


def test_xmp_wins_over_exif_and_exif_fills_the_gaps():
    tags = exif(Artist="The harbor office", XPTitle="Other".encode("utf-16-le"))
    record = record_of(encoded(plain("red"), "JPEG", xmp=XMP, exif=tags))
    assert record.fields == {"title": "Café", "creator": "The harbor office", "date": "1962-03-04"}
    assert set(record.keywords) == {"boat", "quay"}


@pytest.mark.parametrize(("charset", "encoding"), [(b"\x1b%G", "utf-8"), (b"", "cp1252")])
def test_iptc_in_its_declared_character_set(charset, encoding):
    datasets = [((1, 90), charset)] if charset else []
    datasets += [((2, 5), "Café".encode(encoding)), ((2, 25), b"boat"), ((2, 25), b"quay")]
    record = record_of(with_iptc(encoded(plain("red"), "JPEG"), *datasets))
    assert (record.fields, set(record.keywords)) == ({"title": "Café"}, {"boat", "quay"})


def test_a_cameras_boilerplate_and_damaged_xmp_give_nothing():
    tags = exif(ImageDescription="OLYMPUS DIGITAL CAMERA    ")
    assert record_of(encoded(plain("red"), "JPEG", exif=tags, xmp=XMP[:200])).fields == {}


def test_nothing_public_carries_the_position(library, client):
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (52.0, 1.0, 2.0)})
    item = library.add(encoded(plain("red"), "JPEG", exif=tags), "here.jpg")
    for url in (item.thumbnail_url, item.preview_url, f"/iiif/3/{item.pk}/full/max/0/default.jpg"):
        assert not Image.open(io.BytesIO(client.get(url).getvalue())).getexif()
    assert client.get(f"/items/{item.pk}/original").status_code == 404


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("red_barn-in_winter.jpg", {"title": "Red barn in winter"}),
        ("GoldenGateBridge.png", {"title": "Golden Gate Bridge"}),
        ("IMG_20190504_1201.jpg", {"date": "2019-05-04"}),
        ("DSCN0042.JPG", {}),
        ("3f2a9c1e77b04d.jpg", {}),
        ("1b4e28ba-2fa1-11d2-883f-b9a761bde3fb.png", {}),
    ],
)
def test_only_a_name_that_a_person_chose_gives_a_title(name, fields):
    assert record_from_name(name).fields == fields
