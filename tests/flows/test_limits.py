"""Flows without end, on both runners. The limits are lowered, so that they are reached at once."""

import pytest

from engine.flows.allowance import Use
from engine.flows.checker import check_flow
from engine.flows.data import encode
from engine.flows.hints import Hints
from engine.flows.memory import MemoryRunner
from tests.flows.cases import flow_text
from tracking.flows import control
from tracking.flows.models import Execution
from tracking.jobs.models import Job
from tracking.jobs.running import drain

LOOP = "{Type: Pass, Name: A, Next: A}"
RETRYING = "{Type: Parallel, Name: A, Retry: [{Errors: [E], MaxAttempts: 9999, IntervalSeconds: 0}]"
FAILING = "Branches: [{StartAt: A, States: [{Type: Fail, Name: A, Code: E}]}], End: true}"


def for_each(state, mode="Distributed"):
    """Every level goes through the execution's whole input."""
    whole = "ItemsPath: $Context.Execution.Input, ItemConstructor.$: $Context.Execution.Input"
    processor = f"ProcessorConfig: {{Mode: {mode}}}, Processor: {{StartAt: A, States: [{state}]}}"
    return f"{{Type: Map, Name: A, {whole}, {processor}, End: true}}"


@pytest.fixture(params=["in memory", "durable"])
def error_of(request):
    def in_memory(state, given):
        flow = check_flow(flow_text(f"- {state}"))
        return MemoryRunner(None, None, {}).run(flow, "e", encode(given)).progress.error

    def durable(state, given):
        execution, _ = control.start(request.getfixturevalue("make_flow")(flow_text(f"- {state}")), given, "")
        drain()
        assert not (Job.objects.exists() or Execution.objects.filter(status="Running"))
        execution.refresh_from_db()
        return execution.error

    return in_memory if request.param == "in memory" else durable


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("state", "limit", "value", "words"),
    [
        (LOOP, "MAX_STEPS", 500, 'may take 500 steps. The next was "A"'),
        (f"{RETRYING}, {FAILING}", "MAX_STEPS", 500, "may take 500 steps"),
        (LOOP, "MAX_HISTORY", 10_000, "history grew"),
        (LOOP, "MAX_CPU_SECONDS", 0.01, "may compute for 0.01 seconds"),
        (for_each(for_each(for_each(LOOP, "Inline"), "Inline"), "Inline"), "MAX_STEPS", 500, "iterations"),
        (for_each(LOOP), "MAX_FAMILY_USE", Use(500, 10**9, 60), "may take 500 steps, branches"),
        (for_each(LOOP), "MAX_FAMILY_USE", Use(10**9, 10_000, 60), "of history in all"),
        (for_each(for_each(for_each(LOOP))), "MAX_FAMILY", 100, "at most 100 others"),
    ],
    ids=lambda each: str(each)[:16],
)
def test_an_endless_flow_is_stopped(error_of, monkeypatch, state, limit, value, words):
    monkeypatch.setattr(f"engine.flows.allowance.{limit}", value)
    error = error_of(state, [0] * 20)
    assert (error.code, words in error.detail) == ("FnF.LimitExceeded", True), error


@pytest.mark.django_db
def test_a_slow_expression_fails_its_state(error_of, monkeypatch):
    monkeypatch.setattr("engine.flows.expressions.MAX_CPU_SECONDS", 0.01)
    slow = ", ".join(["length(arrayUnique($Input))"] * 500)
    error = error_of(f"{{Type: Succeed, Name: A, OutputConstructor.$: '[{slow}]'}}", [[0]] * 10_000)
    assert error.detail == """In state "A": one state's expressions may compute for at most 0.01 seconds."""


def test_children_that_have_not_begun_never_do_once_one_has_failed(make_flow):
    control.start(make_flow(flow_text(f"- {for_each('{Type: Fail, Name: A}')}")), [0] * 20, "")
    drain()
    assert Execution.objects.filter(parent__isnull=False, steps__gt=0).count() == 1


def test_guessing_names_ends_when_it_grows_costly():
    hints, known = Hints(), [f"state {number}" for number in range(2000)]
    guesses = [hints.closest("stat 7", known) for _ in range(2000)]
    assert (guesses[0], guesses[50:]) == ("state 7", [None] * 1950)
