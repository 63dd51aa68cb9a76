from django.urls import path

from tracking.tryit import views

urlpatterns = [
    path("", views.page, name="try"),
    path("panel/", views.panel, name="try-panel"),
]
