from django.contrib import admin
from django.urls import include, path

from cbird_site.health import healthz

admin.autodiscover()

urlpatterns = [
    path("", include("search.urls")),
    path("", include("catalog.urls")),
    path("admin/", admin.site.urls),
    path("healthz", healthz),
]
