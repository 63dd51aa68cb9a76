"""What a stored flow's tasks can reach: published rulesets, the operator's modules and the allowed hosts."""

from collections.abc import Sequence
from importlib import import_module

from django.conf import settings

from composer.models import Ruleset, Version
from composer.services.errors import Busy
from engine.errors import RulewrightError
from engine.facts.files import Input
from engine.flows.actions.performer import Performer, host_actions, rules_error
from engine.flows.failure import Failure
from engine.flows.parameters import Execute
from engine.flows.position import Call, Outcome
from engine.flows.step import outcome_of
from tracking.execution import execute
from tracking.host import provided
from tracking.idempotency.once import digest_of, once


def performer() -> Performer:
    return Performer(
        _run_rules, settings.WEB, provided(), host_actions(map(import_module, settings.HOST_MODULES))
    )


def _run_rules(wanted: Execute, facts: Sequence[Input], call: Call) -> Outcome:
    """A run that was recorded before its task was interrupted is read back, not made again."""
    version, key = _version(wanted), digest_of("flow", call.idempotency_key)
    try:
        done, _ = once(
            key,
            key,
            lambda while_storing: execute(
                version.ruleset,
                facts,
                caller="a flow",
                version=version,
                correlation_id=call.execution,
                perform_actions=True,
                while_storing=while_storing,
            ),
            acts_outside=False,
        )
    except Busy:
        raise
    except RulewrightError as refusal:
        return Outcome(error=rules_error(refusal))
    if done.error:
        return Outcome(error=rules_error(done.error), run=done.run.pk)
    assert done.result
    return outcome_of(done.result.as_dict(), done.run.pk)


def _version(wanted: Execute) -> Version:
    slug, number = wanted.ruleset, wanted.version
    if not (
        ruleset := slug.isprintable() and Ruleset.objects.select_related("live").filter(slug=slug).first()
    ):
        raise Failure("Rules.NotFound", f"No ruleset has the address {slug}.")
    if not (version := ruleset.live if number is None else ruleset.versions.filter(number=number).first()):
        lack = "is not published yet" if number is None else f"has no version {number}"
        raise Failure("Rules.NotFound", f"The ruleset {slug} {lack}.")
    version.ruleset = ruleset
    return version
