from django.urls import path

from search.portal import objects

urlpatterns = [
    path("items/<int:item_id>/locales/", objects.locales, name="item-locales"),
    path("items/<int:item_id>/why/", objects.why, name="item-why"),
]
