from decimal import Decimal
from itertools import count

import pytest
from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from engine.tracing.events import KINDS, Appended, Fired, Level, Omitted
from engine.tracing.export import classic_text
from engine.tracing.narrator import narrate
from engine.tracing.packing import unpack_result
from engine.tracing.phrases import MASKED
from engine.tracing.replay import ReplayError
from engine.translator.machine import Machine
from tests.tracing.recorded import CLOCK, Stored

COUNTER = 'FACT C\n  N: integer\nRULE "Count" IF C.N < 50 THEN C.N = C.N + 1; Update(C)'
HOSTED = """VALUE A: integer
VALUE B: integer
VALUE Day: date
FUNCTION Next(): integer
ACTION Send(integer)
RULE "One" IF true THEN A = Next(); Send(A)
RULE "Two" IF true THEN B = Next(); Day = Today()"""


def kinds(trace):
    return {KINDS[type(event)] for event in trace.events}


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        (Level.OUTCOME, set()),
        (Level.FIRINGS, {"assert", "fire", "assign", "update"}),
        (Level.EVERYTHING, {"assert", "fire", "assign", "update", "test", "agenda-add"}),
    ],
)
def test_each_level_records_its_kinds_of_event_and_the_same_result(level, expected):
    run = Stored(COUNTER, {"C": {"N": 48}}, level=level)
    assert kinds(run.trace) == expected
    assert unpack_result(run.recording)["facts"] == {"C": [{"N": 50}]}
    assert (run.live.recorder.firings, run.live.recorder.refirings) == ({"Count": 2}, {"Count": 1})


def test_a_long_trace_keeps_its_start_and_its_end_and_says_so():
    run = Stored(COUNTER, {"C": {"N": 0}}, level=Level.FIRINGS, limit=20)
    whole = run.replayed(Level.FIRINGS).events
    assert run.trace.events == [*whole[:10], Omitted(131), *whole[-10:]]
    assert any("131 events left out" in line for line in narrate(run.program, run.trace))


def test_a_replay_stops_at_its_own_limit_and_says_so():
    trace = Stored(COUNTER, {"C": {"N": 0}}, level=Level.OUTCOME).replayed(limit=30)
    assert (trace.gap, trace.events[-1]) == (30, Omitted(None))


def test_a_replay_calls_no_host_code_and_has_the_same_answers_and_clock():
    numbers, sent = count(7), []
    run = Stored(HOSTED, level=Level.OUTCOME, functions={"Next": lambda: next(numbers), "Send": sent.append})
    lines = "\n".join(narrate(run.program, run.replayed()))
    assert all(part in lines for part in ("Set A to 7", "Set B to 8", 'Set Day to "2026-03-01"'))
    assert (next(numbers), sent) == (9, [7])


@pytest.mark.parametrize(
    "functions", [{"Next": lambda: 1, "Send": lambda _: 1 / 0}, {"Next": lambda: 1 / 0}, {}]
)
def test_a_run_that_failed_in_the_host_is_recorded_and_replayed_up_to_the_failure(functions):
    run = Stored(HOSTED, level=Level.FIRINGS, functions=functions)
    assert run.recording.failed_rule == "One"
    assert [event.rule for event in run.trace.events if isinstance(event, Fired)] == ["One"]
    assert run.replayed(Level.FIRINGS) == run.trace


def test_a_run_on_live_objects_says_that_it_cannot_be_replayed():
    class C:
        N = 50

    with pytest.raises(ReplayError, match=r"live Python objects \(C\)"):
        Stored(COUNTER.replace("FACT C", "FACT C CLASS"), C(), classes=[C]).replayed()


def test_a_replay_that_ends_differently_is_refused():
    run = Stored(COUNTER, {"C": {"N": 49}})
    run.recording = replace(run.recording, result=Raw(b"{}"))
    with pytest.raises(ReplayError, match="does not lead to the recorded result"):
        run.replayed()


def test_the_duration_leaves_out_compiling(monkeypatch):
    machines = []
    monkeypatch.setattr("engine.ruleset.Machine", lambda *given: machines.append(1) or Machine(*given))
    monkeypatch.setattr("engine.tracing.recording.perf_counter", lambda: len(machines))
    assert Stored('RULE "Never compiled before" IF true THEN Halt').live.seconds == 0
    assert machines == [1]


def test_decimals_keep_every_digit_through_storage_and_replay():
    exact = Decimal("0.1234567890123456789012345670")
    run = Stored('VALUE X: decimal\nVALUE Out: decimal\nRULE "R" IF X > 0 THEN Out = X', {"X": exact})
    assert (
        str(unpack_result(run.recording)["values"]["Out"]) == str(run.replayed().events[-1].new) == str(exact)
    )


@pytest.mark.parametrize("extra", ["", "; Update(Order.Errors)", '\nRULE "T" IF 0 IN Order.Errors THEN Halt'])
def test_a_growing_list_is_recorded_item_by_item_and_read_back_whole(extra):
    text = f"""FACT Order
  Errors: list of integer SENSITIVE
FACT Line IN Order AT "lines"
  N: integer
RULE "R" IF Line.N > 0 THEN Append(Order.Errors, Line.N){extra}"""
    run = Stored(
        text, {"Order": {"lines": [{"N": n} for n in range(1, 501)]}}, level=Level.FIRINGS, masked=True
    )
    assert len(encode(run.trace)) < 500 * 150
    assert run.replayed(Level.FIRINGS) == run.trace
    history = run.history
    assert history.lives[1].value_before("Errors", history.end_of(400)) == tuple(range(1, 401))
    assert [link.step for link in run.why(1, "Errors").chain[:2]] == [500, 499]
    [*_, last] = (event for event in run.trace.events if isinstance(event, Appended))
    assert (last.item, run.mask.event(last, run.trace.fact_types()).item) == (500, MASKED)


def test_the_classic_text_has_microsofts_four_kinds_of_event():
    run = Stored(COUNTER, {"C": {"N": 49}}, level=Level.EVERYTHING)
    heading, *entries = classic_text(run.program, run.trace, "Counter", "12", CLOCK)
    assert heading == "RULE ENGINE TRACE for RULESET: Counter 2026-03-01 12:00:00+00:00\n"
    assert [entry.split(" 2026")[0].strip() for entry in entries[:4]] == [
        "FACT ACTIVITY",
        "CONDITION EVALUATION TEST (MATCH)",
        "AGENDA UPDATE",
        "RULE FIRED",
    ]
    assert (
        "Test Expression: C.N < 50\nLeft Operand Value: 49\nRight Operand Value: 50\nTest Result: True"
        in entries[1]
    )
