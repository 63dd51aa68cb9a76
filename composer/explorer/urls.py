from django.urls import path

from composer.explorer import views
from composer.explorer.options import run_options
from composer.explorer.samples.views import from_sample

urlpatterns = [
    path("", views.start, name="facts"),
    path("sample/", from_sample, name="facts-sample"),
    path("options/", run_options, name="run-options"),
    path("types/new/", views.new_type, name="new-fact-type"),
    path("types/<int:pk>/", views.fact_type, name="fact-type"),
    path("uses/<int:pk>/<str:name>/", views.uses, name="fact-uses"),
    path("uses/<int:pk>/<str:name>/<str:member>/", views.uses, name="fact-uses"),
    path("<slug:name>/", views.section, name="facts-section"),
]
