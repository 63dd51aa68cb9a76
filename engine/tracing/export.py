"""A trace for other programs: as JSON data, and as text in the four event kinds of Microsoft's engine."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec.structs import asdict

from engine.language.program import Program
from engine.tracing.events import (
    KINDS,
    Asserted,
    Dropped,
    Event,
    Fired,
    Omitted,
    Queued,
    Retracted,
    Tested,
    Trace,
    Updated,
)
from engine.tracing.narrator import VERDICTS, Narrator

_OPERATIONS = {Asserted: "Assert", Updated: "Update", Retracted: "Retract", Queued: "Add", Dropped: "Remove"}


def event_data(trace: Trace) -> list[dict[str, Any]]:
    return [{"kind": KINDS[type(event)], **asdict(event)} for event in trace.events]


def classic_text(program: Program, trace: Trace, name: str, run: str, time: datetime) -> Iterator[str]:
    """Unlike the original, a test names its rule, and each event its facts. Events carry the run's time."""
    narrator = Narrator(program, trace.fact_types())
    priorities = {rule.name: rule.priority for rule in program.rules}
    stamp = time.isoformat(" ", "seconds")
    yield f"RULE ENGINE TRACE for RULESET: {name} {stamp}\n"
    for event in trace.events:
        if isinstance(event, Omitted):
            yield f"\n({narrator.sentence(event)})\n"
        elif entry := _entry(event, narrator, priorities):
            heading, fields = entry
            fields = {"Rule Engine Instance Identifier": run, "Ruleset Name": name, **fields}
            yield f"\n{heading} {stamp}\n" + "".join(f"{key}: {value}\n" for key, value in fields.items())


def _entry(
    event: Event, narrator: Narrator, priorities: dict[str, int]
) -> tuple[str, dict[str, object]] | None:
    match event:
        case Asserted() | Updated() | Retracted():
            return "FACT ACTIVITY", {
                "Operation": _OPERATIONS[type(event)],
                "Object Type": narrator.fact_types.get(event.fact, "unknown"),
                "Object Instance Identifier": event.fact,
                "Facts": narrator.fact(event.fact),
            }
        case Tested():
            return "CONDITION EVALUATION TEST (MATCH)", {
                "Test Expression": " ".join(event.test.split()),
                "Left Operand Value": narrator.value(event.left),
                "Right Operand Value": narrator.value(event.right),
                "Test Result": VERDICTS[event.result].capitalize(),
                "Rule Name": event.rule,
                "Facts": narrator.facts(event.facts),
            }
        case Queued() | Dropped() | Fired():
            match = {
                "Rule Name": event.rule,
                "Conflict Resolution Criteria": priorities[event.rule],
                "Facts": narrator.facts(event.facts),
            }
            if isinstance(event, Fired):
                return "RULE FIRED", match
            return "AGENDA UPDATE", {"Operation": _OPERATIONS[type(event)], **match}
    return None
