"""Every refusal has one form: the field at fault, and the cause."""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.urls import is_valid_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.defaults import page_not_found
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from catalog.errors import Conflict
from catalog.views import refusal
from search.admission import Busy
from search.errors import BadQuery


class Fault(serializers.Serializer):
    field = serializers.CharField(
        allow_null=True, help_text='The part at fault, as in "query.clauses.1.box".'
    )
    detail = serializers.CharField(help_text="The cause.")


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Busy):
        return Response({"field": error.field, "detail": error.cause}, 429, headers={"Retry-After": "1"})
    if isinstance(error, BadQuery):
        return Response({"field": error.field, "detail": error.cause}, 400)
    if isinstance(error, ValidationError):
        field, causes = next(iter(error.message_dict.items()))
        return Response({"field": field, "detail": causes[0]}, 400)
    if isinstance(error, Conflict):
        return Response({"field": "version", "detail": str(error)}, 409)
    if isinstance(error, RequestDataTooBig):
        cause = _("The request is too large: a picture may be up to %d MB.") % (
            settings.CBIRD_EXAMPLE_BYTES // 2**20
        )
        return Response({"field": "body", "detail": cause}, 413)
    if isinstance(error, SuspiciousOperation):  # too many fields or files
        return Response({"field": "body", "detail": str(error)}, 400)
    if isinstance(error, RecursionError):
        return Response({"field": "body", "detail": _("The JSON is nested too deeply.")}, 400)
    response = exception_handler(error, context)
    if response is not None and "detail" in response.data:
        response.data = {"field": "body" if response.status_code in (400, 415) else None, **response.data}
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The site's 404 page, which under /api/ is a refusal like any other."""
    if request.path_info.startswith("/api/"):
        return refusal(404, None, _("There is nothing at this address."))
    return page_not_found(request, exception)


@csrf_exempt
def missing_slash(request: HttpRequest) -> HttpResponse:
    """Django's own redirect is a 301, after which clients send a POST again as a GET, and an upload is lost."""
    if not is_valid_path(f"{request.path_info}/"):
        raise Http404
    target = request.get_full_path(force_append_slash=True)
    return HttpResponsePermanentRedirect(target, preserve_request=True)
