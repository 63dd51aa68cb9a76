from django.urls import path

from tracking.batches import views

urlpatterns = [
    path("", views.index, name="batches"),
    path("blank.xlsx", views.blank, name="blank-batch"),
    path("<int:pk>/", views.show, name="batch"),
    path("<int:pk>/results/", views.output, name="batch-results"),
]
