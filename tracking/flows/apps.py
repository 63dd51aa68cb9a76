from django.apps import AppConfig


class ExecutionsConfig(AppConfig):
    name = "tracking.flows"
    label = "executions"
    verbose_name = "Flows"
