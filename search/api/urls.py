from django.urls import path

from search.api import views

urlpatterns = [
    path("items/", views.Items.as_view()),
    path("items/<int:id>/", views.OneItem.as_view()),
    path("search/", views.Search.as_view()),
    path("uploads/", views.Uploads.as_view()),
]
