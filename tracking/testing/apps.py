from django.apps import AppConfig


class TestingConfig(AppConfig):
    name = "tracking.testing"

    def ready(self) -> None:
        from composer.services.versions import publishing
        from tracking.testing.results import refuse_if_failing

        publishing.connect(refuse_if_failing)
