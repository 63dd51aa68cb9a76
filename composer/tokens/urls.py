from django.urls import path

from composer.tokens import views

app_name = "tokens"

urlpatterns = [
    path("", views.index, name="index"),
    path("<int:pk>/revoke/", views.revoke, name="revoke"),
]
