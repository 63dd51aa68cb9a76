from django.urls import path

from composer.editor import views

urlpatterns = [
    path("rules/new/", views.edit, name="new-rule"),
    path("rules/<int:pk>/", views.edit, name="rule"),
    path("rules/<int:pk>/builder/", views.draw_builder, name="rule-builder"),
    path("rules/<int:pk>/check/", views.check, name="check-rule"),
    path("text/check/", views.check, name="check-text"),
    path("declare/", views.declare, name="declare"),
]
