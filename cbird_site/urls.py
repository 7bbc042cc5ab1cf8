from django.contrib import admin
from django.urls import include, path

from cbird_site import monitoring, samples, welcome
from cbird_site.health import healthz

admin.autodiscover()

handler404 = "search.api.faults.not_found"
handler500 = "cbird_site.outages.server_error"
urlpatterns = [
    path("api/v1/", include("cbird_site.crawl_api")),
    path("", include("search.urls")),
    path("", include("catalog.urls")),
    path("admin/samples/remove/", samples.remove, name="remove-samples"),
    path("admin/", admin.site.urls),
    path("welcome/<str:token>/", welcome.first_librarian, name="welcome"),
    path("healthz", healthz),
    path("metrics", monitoring.metrics),
]
