"""The answers to the six verbs of OAI-PMH 2.0 (section 4), with records in unqualified Dublin Core."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, SubElement

from django.conf import settings

from catalog import feed
from catalog.models import Item, Media
from catalog.models.feed import FeedEntry
from catalog.models.keywords import keywords_of
from catalog.oai.arguments import PREFIX, TOKEN, ProtocolError, Selection, check_format
from catalog.records import DUBLIN_CORE, clean_text

PAGE = 100

OAI = "http://www.openarchives.org/OAI/2.0/"
_DC_NAMESPACE, _DC_SCHEMA = f"{OAI}oai_dc/", f"{OAI}oai_dc.xsd"
# ElementTree would declare namespaces once, on the root, but a record must stand alone once harvested.
XSI = {"xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}
_DC_ATTRIBUTES = {
    "xmlns:oai_dc": _DC_NAMESPACE,
    "xmlns:dc": "http://purl.org/dc/elements/1.1/",
    **XSI,
    "xsi:schemaLocation": f"{_DC_NAMESPACE} {_DC_SCHEMA}",
}
_DCMI_TYPES = {Media.IMAGE.value: "StillImage", Media.VIDEO.value: "MovingImage"}

Arguments = dict[str, str]


def add(parent: Element, name: str, text: str = "", attributes: dict[str, str] | None = None) -> Element:
    """All text enters the document here, where it loses the characters that XML cannot hold."""
    child = SubElement(parent, name, {key: clean_text(value) for key, value in (attributes or {}).items()})
    child.text = clean_text(text)
    return child


def datestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


class Repository:
    """`origin` is the scheme and host that URLs start with."""

    def __init__(self, origin: str) -> None:
        self.origin, self.base_url = origin, f"{origin}/oai"
        self._namespace = f"oai:{urlsplit(origin).hostname}:"

    def answer(self, arguments: Arguments) -> Element:
        verbs = {
            "Identify": self._identify,
            "ListMetadataFormats": self._list_formats,
            "ListSets": self._list_sets,
            "GetRecord": self._get_record,
            "ListIdentifiers": self._list,
            "ListRecords": self._list,
        }
        answer = Element(arguments["verb"])
        verbs[answer.tag](answer, arguments)
        return answer

    def _identify(self, answer: Element, arguments: Arguments) -> None:
        first = feed.read(feed.Cursor(), 1).end.changed
        facts = {
            "repositoryName": settings.CBIRD_NAME,
            "baseURL": self.base_url,
            "protocolVersion": "2.0",
            "adminEmail": settings.CBIRD_EMAIL,
            "earliestDatestamp": datestamp(first),
            "deletedRecord": "persistent",
            "granularity": "YYYY-MM-DDThh:mm:ssZ",
        }
        for name, text in facts.items():
            add(answer, name, text)

    def _list_formats(self, answer: Element, arguments: Arguments) -> None:
        if "identifier" in arguments:
            self._entry(arguments["identifier"])
        only = add(answer, "metadataFormat")
        add(only, "metadataPrefix", PREFIX)
        add(only, "schema", _DC_SCHEMA)
        add(only, "metadataNamespace", _DC_NAMESPACE)

    def _list_sets(self, answer: Element, arguments: Arguments) -> None:
        after = arguments.get(TOKEN, "0")
        sets = (
            list(feed.shown_collections().filter(pk__gt=after).order_by("pk")[: PAGE + 1])
            if re.fullmatch("[0-9]{1,18}", after)
            else []
        )
        if not sets and TOKEN in arguments:
            raise ProtocolError("badResumptionToken", "This token leads to no sets.")
        if not sets:
            raise ProtocolError("noSetHierarchy", "No collection holds a published item.")
        for collection in sets[:PAGE]:
            element = add(answer, "set")
            add(element, "setSpec", str(collection.pk))
            add(element, "setName", collection.name)
            if collection.description:
                _dublin_core(add(element, "setDescription"), [("description", collection.description)])
        _end_page(answer, arguments, str(sets[PAGE - 1].pk) if len(sets) > PAGE else "")

    def _get_record(self, answer: Element, arguments: Arguments) -> None:
        check_format(arguments)
        self._add_entries(answer, [self._entry(arguments["identifier"])])

    def _list(self, answer: Element, arguments: Arguments) -> None:
        selection = Selection.of(arguments)
        page = feed.read(selection.after, PAGE, selection.collection, selection.before)
        if not page.entries:
            raise ProtocolError("noRecordsMatch", "No record matches.")
        self._add_entries(answer, page.entries)
        _end_page(answer, arguments, replace(selection, after=page.end).token if page.has_more else "")

    def _entry(self, identifier: str) -> FeedEntry:
        found = re.fullmatch(f"{re.escape(self._namespace)}([1-9][0-9]{{0,17}})", identifier)
        # Without a condition on the collection, the database goes by the item's index.
        entries = FeedEntry.objects.filter(item_id=int(found[1])) if found else FeedEntry.objects.none()
        if entry := next((entry for entry in entries if entry.collection_id is None), None):
            return entry
        raise ProtocolError(
            "idDoesNotExist", f"There is no such record. Identifiers look like {self._namespace}1."
        )

    def _add_entries(self, answer: Element, entries: Sequence[FeedEntry]) -> None:
        ids, headers_only = [entry.item_id for entry in entries], answer.tag == "ListIdentifiers"
        sets: dict[int, list[int]] = defaultdict(list)
        for item_id, collection in FeedEntry.objects.filter(item_id__in=ids).values_list(
            "item_id", "collection"
        ):
            sets[item_id] += [collection] if collection else []
        items = {} if headers_only else Item.objects.published().select_related("original").in_bulk(ids)
        keywords = keywords_of(list(items))
        for entry in entries:
            deleted = entry.deleted if headers_only else entry.item_id not in items
            record = answer if headers_only else add(answer, "record")
            header = add(record, "header", attributes={"status": "deleted"} if deleted else None)
            add(header, "identifier", f"{self._namespace}{entry.item_id}")
            add(header, "datestamp", datestamp(entry.changed))
            for collection in sorted(sets[entry.item_id]):
                add(header, "setSpec", str(collection))
            if item := items.get(entry.item_id):
                _dublin_core(add(record, "metadata"), self._statements(item, keywords[item.pk]))

    def _statements(self, item: Item, keywords: list[str]) -> list[tuple[str, str]]:
        return [
            ("title", str(item)),
            ("identifier", self.origin + item.get_absolute_url()),
            *((name, getattr(item, name)) for name in DUBLIN_CORE if name != "title"),
            *(("subject", keyword) for keyword in keywords),
            ("type", _DCMI_TYPES[item.original.media]),
            ("format", item.original.mime_type),
            ("source", item.page_url or item.source_url),
            ("relation", f"{self.origin}/iiif/3/{item.pk}/manifest"),
        ]


def _dublin_core(parent: Element, statements: list[tuple[str, str]]) -> None:
    record = SubElement(parent, "oai_dc:dc", _DC_ATTRIBUTES)
    for name, text in statements:
        if text:
            add(record, f"dc:{name}", text)


def _end_page(answer: Element, arguments: Arguments, token: str) -> None:
    """The page that completes a divided list ends with an empty token (section 3.5)."""
    if token or TOKEN in arguments:
        add(answer, TOKEN, token)
