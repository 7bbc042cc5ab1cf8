"""What the region tools fetch: the label map of an item or an upload, and a sketch to go on painting."""

import cv2
import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page, require_safe

from catalog.models import Item
from catalog.views import refusal
from features.extractors.regions import EXTRACTOR
from features.pictures import stored_picture
from features.vision.regions.label_map import from_png, to_png
from features.vision.regions.segmentation import enlarge, segment
from search.clauses.example import Example
from search.errors import BadQuery
from search.library import Scope, current_library
from search.models import Upload

LONGEST_SIDE = 1024


@require_safe
@cache_control(private=True, no_cache=True)
@conditional_page
def item_regions(request: HttpRequest, id: int) -> HttpResponse:
    frame = request.GET.get("frame", "0")
    if not (frame.isdecimal() and len(frame) < 6):
        return refusal(400, "frame", _("A frame is a whole number from 0."))
    # The engine's snapshot may be a moment old, and a withdrawal counts at once.
    if (item := Item.objects.visible_to(request.user).filter(pk=id).first()) is None:
        return refusal(404, "item", _("There is no item %d.") % id)
    scope = Scope.of(current_library(), unpublished=request.user.has_perm("catalog.view_item"))
    try:
        example = Example.of_item(scope, id, frame=int(frame))
    except BadQuery as error:
        return refusal(404, error.field, error.cause)
    return _label_map(from_png(example.whole_arrays(EXTRACTOR)["labels"]), item.width, item.height)


@require_safe
@cache_control(private=True, max_age=3600)
def upload_regions(request: HttpRequest, token: str) -> HttpResponse:
    upload = Upload.objects.live().filter(token=token).first()
    if upload is None:
        return refusal(404, "upload", _("That upload has expired. Upload the picture again."))
    labels = segment(stored_picture(upload.token, upload.width, upload.height))
    return _label_map(labels, upload.width, upload.height)


@require_safe
@cache_control(private=True, max_age=3600)
def upload_sketch(request: HttpRequest, token: str) -> HttpResponse:
    """An upload with its transparency, which its JPEG renditions lack."""
    upload = get_object_or_404(Upload.objects.live(), token=token)
    picture = stored_picture(upload.token, upload.width, upload.height)
    pixels = np.dstack([picture.rgb[..., ::-1], picture.visible * np.uint8(255)])
    return HttpResponse(cv2.imencode(".png", pixels)[1].tobytes(), content_type="image/png")


def _label_map(labels: np.ndarray, width: int, height: int) -> HttpResponse:
    factor = min(LONGEST_SIDE / max(width, height), 1)
    labels = enlarge(labels, max(round(width * factor), 1), max(round(height * factor), 1))
    return HttpResponse(to_png(labels).tobytes(), content_type="image/png")


urlpatterns = [
    path("api/v1/items/<int:id>/regions.png", item_regions),
    path("api/v1/uploads/<slug:token>/regions.png", upload_regions),
    path("uploads/<slug:token>/sketch.png", upload_sketch),
]
