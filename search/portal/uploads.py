"""The renditions of an uploaded example, for whoever holds its token."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from catalog.views import rendition_response
from search.models import Upload


def upload(request: HttpRequest, token: str, size: str) -> HttpResponseBase:
    return rendition_response(request, get_object_or_404(Upload.objects.live(), token=token).token, size)
