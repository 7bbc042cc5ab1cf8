from django.urls import path

from catalog import views

urlpatterns = [
    path("items/<int:item_id>/stills/<int:position>/<slug:size>.jpg", views.still, name="still"),
    path("items/<int:item_id>/original", views.original, name="original"),
]
