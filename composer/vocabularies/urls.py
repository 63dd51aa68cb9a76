"""Below one ruleset or vocabulary."""

from django.urls import path

from composer.vocabularies import views

urlpatterns = [
    path("vocabularies/", views.used, name="vocabularies"),
    path("vocabularies/use/", views.use, name="use-vocabulary"),
    path("vocabularies/<int:pk>/drop/", views.drop, name="drop-vocabulary"),
    path("used-by/", views.users, name="used-by"),
]
