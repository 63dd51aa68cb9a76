"""A ruleset's API tab."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from composer.access import Request, ruleset_view
from composer.api.input_schema import input_schema
from composer.models import Ruleset
from composer.services import compiled
from engine.errors import RulesError
from engine.facts.files import dump_json
from tracking.api.calls import in_curl, in_python, sample_body


@ruleset_view()
def page(request: Request, ruleset: Ruleset) -> HttpResponse:
    """Of the live version or, until there is one, of the draft."""
    context: dict[str, Any] = {"ruleset": ruleset}
    try:
        program = compiled.ruleset_of(
            ruleset.live.source if ruleset.live else compiled.snapshot(ruleset)
        ).program
    except RulesError:
        return render(request, "api/ruleset.html", context)
    path = reverse("api:run-ruleset", args=[ruleset.slug]) + ("" if ruleset.live else "?version=draft")
    address = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    body = sample_body(program)
    context |= {
        "curl": in_curl(address, body),
        "python": in_python(address, body),
        "schema": dump_json(input_schema(program), 2),
    }
    return render(request, "api/ruleset.html", context)
