from django.urls import include, path

from search.portal import views

urlpatterns = [
    path("api/v1/", include("search.api.urls")),
    path("uploads/<slug:token>/<slug:size>.jpg", views.upload, name="upload"),
]
