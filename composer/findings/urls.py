from django.urls import path

from composer.findings import views

urlpatterns = [
    path("", views.index, name="findings"),
    path("beside/", views.beside, name="findings-beside"),
    path("fix/", views.fix, name="fix-finding"),
]
