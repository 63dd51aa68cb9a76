"""A new process imports this before Django is set up, so it imports no models until it is called."""

import django
from django.apps import apps

from engine.facts.files import Input
from engine.ruleset import Ruleset


def load_rules(text: str, digest: str) -> tuple[Ruleset, list[Input]]:
    if not apps.ready:
        django.setup()
    from composer.models import Source
    from composer.services.compiled import ruleset_of
    from engine.executor.host import Host
    from tracking.host import hosted

    return hosted(ruleset_of(Source(text=text, digest=digest)), False, Host((), ())), []
