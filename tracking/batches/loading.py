"""Rules for a new process, which imports this before Django is set up. So it imports no models."""

import django
from django.apps import apps
from django.conf import settings

from engine.executor.host import Host
from engine.facts.files import Input
from engine.ruleset import Ruleset
from tracking.host import Provided, hosted, provided


def load_host() -> Provided:
    if settings.HOST_MODULES and not apps.ready:
        django.setup()
    return provided()


def load_rules(text: str, vocabularies: list[str]) -> tuple[Ruleset, list[Input]]:
    load_host()
    return hosted(Ruleset.parse(text, vocabularies=vocabularies), False, Host()), []
