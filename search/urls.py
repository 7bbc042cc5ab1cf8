from django.urls import include, path

urlpatterns = [
    path("", include("search.region_maps")),
    path("api/v1/", include("search.api.urls")),
    path("", include("search.portal.urls")),
]
