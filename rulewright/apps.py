from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class RulewrightConfig(AppConfig):
    name = "rulewright"

    def ready(self) -> None:
        from rulewright.roles import create_roles

        # Django makes permissions app by app, so only after the last are they all there.
        last = [app for app in apps.get_app_configs() if app.models_module][-1]
        post_migrate.connect(create_roles, sender=last)
