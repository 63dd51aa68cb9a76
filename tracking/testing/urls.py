from django.urls import path

from tracking.testing import views

urlpatterns = [
    path("", views.index, name="tests"),
    path("status/", views.status, name="tests-status"),
    path("new/", views.new, name="new-test"),
    path("from-run/", views.from_run, name="test-from-run"),
    path("accept/", views.accept, name="accept-tests"),
    path("file/", views.file, name="tests-file"),
    path("<int:pk>/", views.edit, name="test"),
    path("<int:pk>/accept/", views.accept, name="accept-test"),
    path("<int:pk>/delete/", views.delete, name="delete-test"),
    path("<int:pk>/trace/", views.trace, name="trace-test"),
]
