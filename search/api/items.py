"""Reading, adding, editing and withdrawing items."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from catalog.curation import operations, roles
from catalog.curation.edits import checked_field, checked_names
from catalog.curation.writing import collection_named
from catalog.errors import Unreadable
from catalog.ingest.content import MAX_PICTURE_BYTES
from catalog.ingest.door import Admission, Arrival, admit_all
from catalog.ingest.uploads import on_disk
from catalog.models import Collection, Failure, Item, State
from catalog.records import FIELDS, Record, clean_text
from search.api import examples
from search.api.endpoint import Endpoint, PageRequest
from search.api.representation import records_json
from search.api.schema import ref
from search.clauses.fields import MAX_ID, Strict
from search.errors import BadQuery

MOST_NAMES = 500


class ItemsRequest(PageRequest):
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=MAX_ID, help_text="Start after this id."
    )
    collection = serializers.CharField(
        required=False, max_length=200, help_text="A collection's name or id. Those inside it count too."
    )
    state = serializers.ChoiceField(
        State.values, default=State.PUBLISHED.value, help_text="Others need a token."
    )


class Description(Strict):
    keywords = serializers.ListField(child=serializers.CharField(), required=False, max_length=MOST_NAMES)
    state = serializers.ChoiceField(State.values, required=False, help_text="Changing it needs a curator.")

    def get_fields(self) -> dict[str, serializers.Field]:
        texts = {name: serializers.CharField(required=False, allow_blank=True) for name in FIELDS}
        return {**texts, **super().get_fields()}


class NewItem(Description):
    file = serializers.FileField(help_text="A picture or a video.")
    collection = serializers.CharField(
        required=False, help_text="A collection's name; it is made if need be."
    )


class ItemEdit(Description):
    collections = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=MOST_NAMES, help_text="Their names."
    )
    version = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_ID,
        help_text="The version that you read. If the item has changed since, the answer is 409.",
    )


class FileTooLarge(APIException):
    status_code = 413


class Items(Endpoint):
    parser_classes = [MultiPartParser]
    needs = {"POST": roles.ADD}

    @extend_schema(
        "list_items", [ItemsRequest], responses={200: ref("Items")}, summary="List items", tags=["Items"]
    )
    def get(self, request: Request) -> Response:
        """Items in the order of their ids. Follow `next` for more: none is skipped or given twice."""
        given = self.parameters(ItemsRequest)
        if given["state"] != State.PUBLISHED:
            self.require(roles.VIEW)
        found, limit = Item.objects.filter(state=given["state"], pk__gt=given["after"]), given["limit"]
        if "collection" in given:
            collection = Collection.objects.named(given["collection"])
            found = found.in_collection(collection) if collection else found.none()
        items, following = list(found.order_by("pk")[: limit + 1]), None
        if len(items) > limit:
            following = replace_query_param(request.build_absolute_uri(), "after", items[limit - 1].pk)
        return Response({"results": records_json(items[:limit], self.origin), "next": following})

    @extend_schema(
        "add_item",
        request=NewItem,
        responses={201: ref("Record"), 200: ref("Record")},
        summary="Add a picture or a video",
        tags=["Items"],
    )
    def post(self, request: Request) -> Response:
        """It waits for review, unless a curator gives a `state`, and is searchable a few seconds later.

        A file that the library already holds keeps its record and its state, and the answer is 200, so a request
        can safely be sent again. A video is one item until it has been cut into shots.
        """
        given = self.body(NewItem)
        if (state := given.get("state", State.REVIEW)) != State.REVIEW:
            roles.require(request.user, roles.PUBLISH)
        record = Record(
            {name: checked_field(name, given[name]) for name in FIELDS if name in given},
            dict.fromkeys(checked_names("keywords", given.get("keywords", ())), 1.0),
        )
        names = checked_names("collection", [given.get("collection", "")])
        collection = collection_named(names[0], request.user) if names else None
        admission = _admit(given["file"], request.user, record, collection)
        if admission.is_new and state != State.REVIEW:  # as an edit, so that the history says who did it
            operations.set_state([admission.item.pk], state, request.user)
        admission.item.refresh_from_db()
        location = {"Location": request.build_absolute_uri(f"{request.path}{admission.item.pk}/")}
        answer = records_json([admission.item], self.origin)[0]
        return Response(answer, 201 if admission.is_new else 200, headers=location)

    def check_size(self, size: int) -> None:
        """A file streams to the disk, so it may be far larger than other bodies."""
        if size > MAX_PICTURE_BYTES:
            raise FileTooLarge(
                _("The request is too large: a file may be up to %d GB.") % (MAX_PICTURE_BYTES >> 30)
            )


class OneItem(Endpoint):
    needs = {"PATCH": roles.VIEW, "DELETE": roles.PUBLISH}

    @extend_schema("read_item", responses={200: ref("Record")}, summary="Read an item", tags=["Items"])
    def get(self, request: Request, id: int) -> Response:
        """Without a token, an unpublished item is not found."""
        return Response(records_json([self._item(id)], self.origin)[0])

    @extend_schema(
        "edit_item",
        request=ItemEdit,
        responses={200: ref("Record"), 409: ref("Fault")},
        examples=examples.EDITS,
        summary="Edit an item",
        tags=["Items"],
    )
    def patch(self, request: Request, id: int) -> Response:
        """Fields that are left out stay as they are. `keywords` and `collections` replace the whole list.

        The change enters the item's history under your name. All shots of a video share one record.
        """
        item, changes = self._item(id), self.body(ItemEdit)
        version = changes.pop("version", None)
        operations.edit_item(item, changes, request.user, version)
        return Response(records_json([item], self.origin)[0])

    @extend_schema("withdraw_item", responses={204: None}, summary="Withdraw an item", tags=["Items"])
    def delete(self, request: Request, id: int) -> Response:
        """It leaves every public search, page, file URL and feed. Nothing is lost: an edit can publish it again."""
        operations.withdraw([self._item(id).pk], request.user)
        return Response(status=204)

    def _item(self, pk: int) -> Item:
        return get_object_or_404(Item.objects.visible_to(self.request.user), pk=pk)


def _admit(file: UploadedFile, user: Any, record: Record, collection: Collection | None) -> Admission:
    name = clean_text(str(file.name))
    location = f"api:{user.get_username()}/{name}"
    with on_disk(file) as path:
        [(_arrival, outcome)] = admit_all(
            [Arrival(path, name, location, record=record, collection=collection)], 1
        )
    if isinstance(outcome, Unreadable):
        # Its sender is told, and nothing is kept to try again.
        Failure.objects.filter(location=location).delete()
        raise BadQuery("file", _("The file cannot be added: %s.") % outcome)
    return outcome
