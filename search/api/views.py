"""The REST API's views."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from catalog.models import Item
from search.api.endpoint import Endpoint
from search.api.representation import answer_json, items_json
from search.clauses.fields import MAX_ID, Strict
from search.engine import MAX_LIMIT
from search.request import SearchRequest, answer_request  # noqa: F401
from search.uploads import check_example_size, decode_example, keep_upload


class ItemsRequest(Strict):
    limit = serializers.IntegerField(default=20, min_value=1, max_value=MAX_LIMIT)
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=MAX_ID, help_text="Start after this id."
    )


class Items(Endpoint):
    def get(self, request: Request) -> Response:
        """The published items, by id. Follow `next` for more."""
        asked = ItemsRequest(
            data={name: request.GET[name] for name in ("limit", "after") if name in request.GET}
        )
        asked.check()
        limit, after = asked.validated_data["limit"], asked.validated_data["after"]
        items = list(Item.objects.published().filter(pk__gt=after).order_by("pk")[: limit + 1])
        following = None
        if len(items) > limit:
            following = replace_query_param(request.build_absolute_uri(), "after", items[limit - 1].pk)
        return Response({"results": items_json(items[:limit], self.origin), "next": following})


class OneItem(Endpoint):
    def get(self, request: Request, id: int) -> Response:
        """One published item."""
        return Response(items_json([get_object_or_404(Item.objects.published(), pk=id)], self.origin)[0])


class Search(Endpoint):
    def post(self, request: Request) -> Response:
        """Search the published items. Results come best first."""
        return Response(answer_json(answer_request(request.data), self.origin))


class UploadRequest(Strict):
    image = serializers.FileField()

    def validate_image(self, file: Any) -> Any:
        check_example_size(file.size)
        return decode_example(file)


class Uploads(Endpoint):
    parser_classes = [MultiPartParser]

    def post(self, request: Request) -> Response:
        """Keep an example for a day, so that clauses can name it by its token. It never enters the library."""
        asked = UploadRequest(data=request.data)
        asked.check()
        upload = keep_upload(asked.validated_data["image"])
        preview = self.origin + reverse("upload", args=[upload.token, "preview"])
        return Response({"upload": upload.token, "preview": preview}, 201)
