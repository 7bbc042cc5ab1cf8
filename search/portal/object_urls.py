"""The views are imported on first use, since they need OpenCV and Numba and most pages do not."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.module_loading import import_string


def _view(name: str) -> Callable[..., HttpResponse]:
    def view(request: HttpRequest, item_id: int) -> HttpResponse:
        return import_string(f"search.portal.objects.{name}")(request, item_id)

    return view


urlpatterns = [
    path("items/<int:item_id>/locales/", _view("locales"), name="item-locales"),
    path("items/<int:item_id>/why/", _view("why"), name="item-why"),
]
