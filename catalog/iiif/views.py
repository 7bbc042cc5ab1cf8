"""IIIF over HTTP. Each request checks that the item may be seen."""

import hashlib
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import path, re_path
from django.utils.cache import get_conditional_response
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from catalog.errors import Unreadable
from catalog.iiif import presentation
from catalog.iiif.building import Busy
from catalog.iiif.parameters import FORMATS, BadParameter, ImageRequest
from catalog.iiif.rendering import render
from catalog.iiif.service import PROFILE, ImageService
from catalog.models import Collection, Item
from catalog.views import origin_of, refusal

View = Callable[..., HttpResponseBase]


def _endpoint(view: View) -> View:
    """Refusals take the API's form."""

    @wraps(view)
    def answer(request: HttpRequest, **parameters: Any) -> HttpResponseBase:
        try:
            return view(request, **parameters)
        except BadParameter as error:
            return refusal(400, error.field, error.cause)
        except Http404:
            return refusal(404, "identifier", _("There is nothing at this address."))
        except Busy:
            return refusal(503, None, _("Other large pictures are being prepared."), retry_seconds=10)
        except (Unreadable, FileNotFoundError):
            return refusal(500, None, _("The stored picture cannot be read."))

    return csrf_exempt(require_safe(answer))


def _service(request: HttpRequest, item_id: int) -> ImageService:
    # Asking for the user costs a session look-up, which a published picture's tiles can do without.
    found = ImageService.all_of(Item.objects.published().filter(pk=item_id)) or ImageService.all_of(
        Item.objects.visible_to(request.user).filter(pk=item_id)
    )
    if not found:
        raise Http404
    return found[0]


def _tagged(request: HttpRequest, identity: bytes, respond: Callable[[], HttpResponse]) -> HttpResponseBase:
    etag = f'"{hashlib.sha256(identity).hexdigest()[:32]}"'
    response = get_conditional_response(request, etag) or respond()
    response["ETag"] = etag
    # Every use is checked with the server, so that a withdrawal takes effect at once.
    response["Cache-Control"] = "private, no-cache"
    return response


def _json_ld(request: HttpRequest, document: dict[str, Any]) -> HttpResponseBase:
    linked = f'application/ld+json;profile="{document["@context"]}"'
    plain = request.get_preferred_type([linked, "application/json"]) == "application/json"
    content_type = "application/json" if plain else linked
    body = json.dumps(document, ensure_ascii=False).encode()
    response = _tagged(request, content_type.encode() + body, lambda: HttpResponse(body, content_type))
    response["Vary"] = "Accept"
    return response


@_endpoint
def base(request: HttpRequest, item_id: int) -> HttpResponseBase:
    return HttpResponseRedirect(f"{_service(request, item_id).url(origin_of(request))}/info.json", status=303)


@_endpoint
def information(request: HttpRequest, item_id: int) -> HttpResponseBase:
    return _json_ld(request, _service(request, item_id).information(origin_of(request)))


@_endpoint
def image(request: HttpRequest, item_id: int, **parameters: str) -> HttpResponseBase:
    service = _service(request, item_id)
    asked = ImageRequest.parse(service, **parameters)
    canonical = asked.canonical(service)
    response = _tagged(
        request,
        f"{service.key}/{canonical}".encode(),
        lambda: HttpResponse(render(service, asked), FORMATS[asked.format]),
    )
    response["Link"] = (
        f'<{service.url(origin_of(request))}/{canonical}>;rel="canonical", <{PROFILE}>;rel="profile"'
    )
    return response


@_endpoint
def manifest(request: HttpRequest, item_id: int) -> HttpResponseBase:
    service = _service(request, item_id)
    return _json_ld(
        request, presentation.manifest(get_object_or_404(Item, pk=item_id), service, origin_of(request))
    )


@_endpoint
def collection(request: HttpRequest, name: str, part: str | None = None) -> HttpResponseBase:
    chosen = None if name == "top" else get_object_or_404(Collection, pk=name)
    document = presentation.collection(chosen, None if part is None else int(part), origin_of(request))
    if document is None:
        raise Http404
    return _json_ld(request, document)


@_endpoint
def unknown(request: HttpRequest) -> HttpResponseBase:
    raise Http404


urlpatterns = [
    path("<int:item_id>", base),
    path("<int:item_id>/", base),
    path("<int:item_id>/info.json", information),
    path("<int:item_id>/manifest", manifest),
    path("<int:item_id>/<region>/<size>/<rotation>/<file>", image),
    re_path(r"^collection/(?P<name>top|[0-9]{1,12})(?:/part/(?P<part>[0-9]{1,12}))?\Z", collection),
    re_path("", unknown),
]
