from django.urls import include, path

from catalog import views
from catalog.models import audits, feed  # noqa: F401

urlpatterns = [
    path("items/<int:item_id>/stills/<int:position>/<slug:size>.jpg", views.still, name="still"),
    path("items/<int:item_id>/original", views.original, name="original"),
    path("iiif/3/", include("catalog.iiif.views")),
]
