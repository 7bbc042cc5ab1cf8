"""What a picture file says of itself, in XMP, IPTC and EXIF."""

import contextlib
import re

from defusedxml import ElementTree
from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from catalog.records import Record

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# For each field, the XMP properties that may hold it, best first.
_XMP = {
    "title": [f"{_DC}title", f"{_PHOTOSHOP}Headline"],
    "creator": [f"{_DC}creator"],
    "description": [f"{_DC}description"],
    "rights": [f"{_DC}rights"],
    "date": [f"{_PHOTOSHOP}DateCreated", "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal", f"{_DC}date"],
}
# Datasets of IPTC's application record.
_IPTC = {"title": [5, 105], "creator": [80], "description": [120], "rights": [116], "date": [55]}
_IPTC_KEYWORDS = 25
_IPTC_CHARSET, _IPTC_UTF8 = (1, 90), b"\x1b%G"

_CAMERA_BOILERPLATE = re.compile(
    r"(.* )?digital (still )?camera\W*|\w+ dsc|default|unknown|untitled|dcim\W.*", re.I
)


def embedded_record(image: ImageFile.ImageFile) -> Record:
    """The picture's own record. Where the three standards differ, XMP wins, then IPTC."""
    record = Record()
    for read in (_exif, _iptc, _xmp):
        with contextlib.suppress(Exception):  # a damaged block costs only what it held
            record = read(image).over(record)
    return record


def _record(fields: dict[str, str], keywords: list[str]) -> Record:
    fields = {name: text.strip("\0 ") for name, text in fields.items()}
    day = re.match(r"(\d{4})[:-]?(\d\d)[:-]?(\d\d)", fields["date"])
    if day:
        fields["date"] = "-".join(part for part in day.groups() if int(part))
    elif not re.search(r"\d", fields["date"]):
        del fields["date"]
    return Record(
        {name: text for name, text in fields.items() if not _CAMERA_BOILERPLATE.fullmatch(text)},
        dict.fromkeys(keywords, 1.0),
    )


def _xmp(image: Image.Image) -> Record:
    packet = image.info.get("xmp")
    if not packet:
        return Record()
    properties: dict[str, list[str]] = {}
    # Only top-level descriptions: nested ones describe faces, ingredients and the like.
    for rdf in ElementTree.fromstring(packet.strip(b"\0 \n")).iter(f"{_RDF}RDF"):
        for description in rdf:
            properties.update({name: [text] for name, text in description.attrib.items()})
            for element in description:
                entries = list(element.iter(f"{_RDF}li")) or [element]
                if element.find(f"{_RDF}Alt") is not None:
                    entries = [min(entries, key=lambda entry: entry.get(_LANGUAGE) != "x-default")]
                properties[element.tag] = [text for entry in entries if (text := (entry.text or "").strip())]
    fields = {
        field: "; ".join(next(filter(None, map(properties.get, names)), [])) for field, names in _XMP.items()
    }
    return _record(fields, properties.get(f"{_DC}subject", []))


def _iptc(image: ImageFile.ImageFile) -> Record:
    datasets = IptcImagePlugin.getiptcinfo(image) or {}

    def entries(key: tuple[int, int]) -> list[bytes]:
        value = datasets.get(key)
        return [entry for entry in (value if isinstance(value, list) else [value]) if entry]

    encoding = "utf-8" if _IPTC_UTF8 in entries(_IPTC_CHARSET) else "cp1252"

    def texts(number: int) -> list[str]:
        return [entry.decode(encoding, "replace") for entry in entries((2, number))]

    fields = {
        field: "; ".join(next(filter(None, map(texts, numbers)), [])) for field, numbers in _IPTC.items()
    }
    return _record(fields, texts(_IPTC_KEYWORDS))


def _exif(image: Image.Image) -> Record:
    exif, tag = image.getexif(), ExifTags.Base

    def text(value: str) -> str:
        # Pillow reads these as Latin-1; the Metadata Working Group's guidelines make them UTF-8.
        return value.encode("latin-1").decode("utf-8", "replace")

    def windows_text(number: int) -> str:
        return bytes(exif.get(number, b"")).decode("utf-16-le", "replace").strip("\0")

    fields = {
        "title": windows_text(tag.XPTitle),
        "creator": windows_text(tag.XPAuthor) or text(exif.get(tag.Artist, "")),
        "description": text(exif.get(tag.ImageDescription, "")),
        "rights": text(exif.get(tag.Copyright, "")),
        "date": exif.get_ifd(ExifTags.IFD.Exif).get(tag.DateTimeOriginal, ""),
    }
    return _record(fields, windows_text(tag.XPKeywords).split(";"))
