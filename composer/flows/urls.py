from django.urls import include, path

from composer.flows import views
from composer.models import Flow
from composer.urls import of_any_text
from composer.views import rulesets, text

app_name = "flows"

of_one_flow = [
    path("", text.edit, name="text"),
    path("check/", views.check, name="check-text"),
    *of_any_text,
]

urlpatterns = [
    path("flows/", rulesets.index, {"model": Flow}, name="index"),
    path("new-flow/", views.new, name="new"),
    path("flows/<slug:slug>/", include(of_one_flow), {"model": Flow}),
]
