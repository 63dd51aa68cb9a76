"""Makes a test of a recorded run."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from engine.errors import InputError
from engine.executor.limits import Limits
from engine.facts.files import read_facts
from engine.ruleset import Ruleset
from engine.testing.answers import plain_arguments
from engine.testing.judging import Judge, Verdict
from engine.testing.model import Answer, Expectations, SavedTest, as_fact
from engine.tracing.answers import stand_ins
from engine.tracing.recording import Recording


def captured(ruleset: Ruleset, name: str, recording: Recording, limits: Limits) -> SavedTest:
    """It expects what the run's own rules gave. Raises InputError where the run cannot be made again."""
    if recording.live:
        raise InputError("This run worked on live Python objects, which a test cannot hold.")
    if recording.at_limit:
        raise InputError("This run was stopped at a limit, so it has no outcome to expect.")
    facts = [as_fact(read_facts(text, "The recorded input")) for text in recording.inputs]
    test = SavedTest(name=name, recorded=True, now=recording.clock, facts=facts, expect=Expectations())
    heard: list[Answer] = []
    recorded = stand_ins(ruleset.program, recording.answers)
    host = {name: partial(_overheard, heard, name, function) for name, function in recorded.items()}
    found = Judge(ruleset, host, limits).verdict(test).found
    if found.error not in ("", recording.error):
        raise InputError("This run failed inside the calling program, which a test cannot repeat.")
    return replace(test, answers=_fewest(heard), expect=found)


def accepted(test: SavedTest, verdict: Verdict) -> SavedTest:
    """The test checks the same things as before, and expects what they are now."""
    expect, found = test.expect, verdict.found
    if expect.error or found.error or expect == Expectations():
        return replace(test, expect=found)
    sound = [check for check in verdict.checks if not check.fault]
    rules = {check.subject: check.actual for check in sound if check.kind == "rule"}
    values = {check.subject: check.actual for check in sound if check.kind == "value"}
    # What is gone may only have been renamed, and the test must not get weaker by that.
    gone = {check.kind for check in verdict.checks if check.fault}
    if "rule" in gone:
        rules |= dict.fromkeys(found.fired, True)
    renewed = Expectations(
        values=values | found.values if "value" in gone else values,
        fired=[name for name, fired in rules.items() if fired],
        not_fired=[name for name, fired in rules.items() if not fired],
        calls=None if expect.calls is None else found.calls,
    )
    return replace(test, expect=found if renewed == Expectations() else renewed)


def _overheard(heard: list[Answer], name: str, function: Callable[..., object], *arguments: object) -> object:
    heard.append(Answer(function=name, args=plain_arguments(arguments), returns=function(*arguments)))
    return heard[-1].returns


def _fewest(heard: list[Answer]) -> list[Answer]:
    """A function that always said the same needs no arguments, and then suits rules that ask otherwise."""
    answers = []
    for name in dict.fromkeys(answer.function for answer in heard):
        own = [answer for answer in heard if answer.function == name]
        constant = all(answer.returns == own[0].returns for answer in own)
        answers += [replace(own[0], args=None)] if constant else own
    return answers
