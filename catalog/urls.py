from django.urls import include, path, re_path

from catalog import views
from catalog.oai.views import oai

urlpatterns = [
    path("items/<int:item_id>/stills/<int:position>/<slug:size>.jpg", views.still, name="still"),
    path("items/<int:item_id>/original", views.original, name="original"),
    path("iiif/3/", include("catalog.iiif.views")),
    re_path(r"^oai/?\Z", oai, name="oai"),
    path("", include("catalog.video.views")),
]
