from django.urls import path

from composer.models import Flow
from tracking.flows import execution_page, lists

app_name = "executions"

urlpatterns = [
    path("executions/", lists.index, name="index"),
    path("flows/<slug:slug>/executions/", lists.of_flow, {"model": Flow}, name="of-flow"),
    path("executions/<int:pk>/", execution_page.show, name="execution"),
    path("executions/<int:pk>/stop/", execution_page.stop, name="stop"),
    path("executions/<int:pk>/answer/", execution_page.answer, name="answer"),
]
