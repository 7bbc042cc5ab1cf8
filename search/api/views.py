"""Searching over HTTP."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from search.api.endpoint import Endpoint
from search.api.representation import answer_json
from search.api.schema import ref
from search.clauses.fields import Strict
from search.request import SearchRequest, answer_request
from search.uploads import check_example_size, decode_example, keep_upload


class Search(Endpoint):
    @extend_schema(
        "search", request=SearchRequest, responses={200: ref("Answer")}, summary="Search", tags=["Search"]
    )
    def post(self, request: Request) -> Response:
        """Search the published items. Results come best first, unless `sort` says otherwise."""
        return Response(answer_json(answer_request(request.data), self.origin))


class UploadRequest(Strict):
    image = serializers.FileField()

    def validate_image(self, file: Any) -> Any:
        check_example_size(file.size)
        return decode_example(file)


class Uploads(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(
        "upload_example",
        request=UploadRequest,
        responses={201: ref("Upload")},
        summary="Upload an example",
        tags=["Search"],
    )
    def post(self, request: Request) -> Response:
        """Keep an example for a day, outside the library, so that clauses can name it by its token."""
        upload = keep_upload(self.body(UploadRequest)["image"])
        preview = self.origin + reverse("upload", args=[upload.token, "preview"])
        return Response({"upload": upload.token, "preview": preview}, 201)
