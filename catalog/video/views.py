"""Sends a video to the browser's player."""

import re

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from catalog.models import Item
from catalog.models.videos import Video

# A paused player stops reading. It is sent a little at a time, so that it never holds a server's thread.
LONGEST_RANGE = 2 * 2**20
ONE_RANGE = re.compile(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))", re.IGNORECASE)


@require_safe
def video(request: HttpRequest, item_id: int) -> HttpResponseBase:
    """The whole video that the shot belongs to."""
    shot = get_object_or_404(Item.objects.visible_to(request.user), pk=item_id)
    found = get_object_or_404(Video.objects.exclude(playable_type=""), original=shot.original_id)
    etag = f'"{found.original.sha256}-{"rendition" if found.rendition else "original"}"'
    asked = request.headers.get("Range", "") if request.headers.get("If-Range", etag) == etag else ""
    try:
        response = get_conditional_response(request, etag) or _bytes(found, asked)
    except FileNotFoundError:
        raise Http404 from None
    response["ETag"], response["Accept-Ranges"] = etag, "bytes"
    response["Cache-Control"] = "private, max-age=86400"
    return response


def _bytes(found: Video, asked: str) -> HttpResponseBase:
    size = default_storage.size(found.playable_name)
    wanted = _byte_range(asked, size)
    if wanted is None:
        file = default_storage.open(found.playable_name)
        return FileResponse(
            file, content_type=found.playable_type, filename=found.playable_type.replace("/", ".")
        )
    if not wanted:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    wanted = wanted[:LONGEST_RANGE]
    with default_storage.open(found.playable_name) as file:
        file.seek(wanted.start)
        content = file.read(len(wanted))
    headers = {"Content-Range": f"bytes {wanted[0]}-{wanted[-1]}/{size}", "Content-Length": len(content)}
    return HttpResponse(content, found.playable_type, status=206, headers=headers)


def _byte_range(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for, or None if it is to be ignored (RFC 9110, section 14.2)."""
    if not (match := ONE_RANGE.fullmatch(header)):
        return None
    first, last, suffix = match.groups()
    if suffix:
        return range(max(size - int(suffix), 0), size)
    return range(int(first), min(int(last) + 1, size) if last else size)


urlpatterns = [path("items/<int:item_id>/video", video, name="video")]
