from django.urls import path, re_path

from search.api import changes, faults, items, reference, views

urlpatterns = [
    path("", reference.page, name="api-reference"),
    path("schema/", reference.schema, name="api-schema"),
    path("search/", views.Search.as_view()),
    path("uploads/", views.Uploads.as_view()),
    path("items/", items.Items.as_view()),
    path("items/<int:id>/", items.OneItem.as_view()),
    path("changes/", changes.Changes.as_view()),
    re_path(r"^.*[^/]$", faults.missing_slash),
]
