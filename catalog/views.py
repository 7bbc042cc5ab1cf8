"""Stored files over HTTP. Each request checks that the item may be seen."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from catalog.images.names import SIZES, rendition_name
from catalog.models import Item, State, Still


def origin_of(request: HttpRequest) -> str:
    """The scheme and host that absolute URLs start with."""
    return f"{request.scheme}://{request.get_host()}"


def refusal(status: int, field: str | None, cause: str, retry_seconds: int | None = None) -> JsonResponse:
    """The form that every refusal in JSON has: the field at fault, and the cause."""
    headers = {"Retry-After": str(retry_seconds)} if retry_seconds else {}
    return JsonResponse({"field": field, "detail": cause}, status=status, headers=headers)


@require_safe
def still(request: HttpRequest, item_id: int, position: int, size: str) -> HttpResponseBase:
    found = Still.objects.filter(item=item_id, position=position).values_list("key", "item__state").first()
    if found is None:
        raise Http404
    key, state = found
    # Asking for the user costs a session look-up, which a published thumbnail can do without.
    if state != State.PUBLISHED and not Item.objects.visible_to(request.user).filter(pk=item_id).exists():
        raise Http404
    return rendition_response(request, key, size, is_public=state == State.PUBLISHED)


def rendition_response(
    request: HttpRequest, key: str, size: str, is_public: bool = False
) -> HttpResponseBase:
    if size not in SIZES:
        raise Http404
    etag = f'"{key}"'
    try:
        response = get_conditional_response(request, etag) or FileResponse(
            default_storage.open(rendition_name(key, size)), content_type="image/jpeg"
        )
    except FileNotFoundError:
        raise Http404 from None
    response["ETag"] = etag
    # A URL that carries a version changes with its item. Any other is checked with the server at each use.
    is_lasting = is_public and "v" in request.GET
    response["Cache-Control"] = "public, max-age=31536000, immutable" if is_lasting else "private, no-cache"
    return response


@require_safe
def original(request: HttpRequest, item_id: int) -> FileResponse:
    """For librarians only: an original may hold a GPS position."""
    if not request.user.has_perm("catalog.view_item"):
        raise Http404
    item = get_object_or_404(Item, pk=item_id)
    try:
        file = item.original.file.open()
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(file, as_attachment=True, filename=item.name, content_type=item.original.mime_type)
