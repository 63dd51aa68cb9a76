"""The one place that words an event, for the terminal and for pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import count, groupby, takewhile

from engine.language.program import Program, row_of
from engine.tracing.events import (
    VALUES,
    Appended,
    Asserted,
    Assigned,
    Called,
    Dropped,
    Event,
    Facts,
    Fired,
    Given,
    Omitted,
    Queued,
    Retracted,
    Returned,
    Tested,
    Trace,
    Updated,
)
from engine.tracing.phrases import describe, show
from engine.wording import counted

LONG_TABLE = 20
VERDICTS = {True: "true", False: "false", None: "unknown"}


class Narrator:
    def __init__(self, program: Program, fact_types: Mapping[int, str]) -> None:
        self.fact_types = fact_types
        self._program = program
        self._tables = [(name, len(kind.rows)) for name, kind in reversed(program.types.items()) if kind.rows]

    def fact(self, number: int) -> str:
        for name, rows in self._tables if number < 0 else ():
            number += rows
            if number >= 0:
                return f"{name} row {number + 1}"
        if number in self._places:
            return f"{self.fact_types[number]} #{self._places[number]}"
        return f"{self.fact_types[number]} (fact {number})" if number in self.fact_types else f"fact {number}"

    @cached_property
    def _places(self) -> dict[int, int]:
        """Each fact's place among those of its type, as far as a trace that lacks its middle tells."""
        seen: Counter[str] = Counter()
        places = {}
        for number in takewhile(self.fact_types.__contains__, count(1)):
            seen[self.fact_types[number]] += 1
            places[number] = seen[self.fact_types[number]]
        return places

    def facts(self, numbers: Facts) -> str:
        return ", ".join(map(self.fact, numbers))

    def member(self, fact: int, name: str) -> str:
        return name if fact == VALUES else f"{name} of {self.fact(fact)}"

    def match(self, rule: str, facts: Facts) -> str:
        return f'"{rule}" for {self.facts(facts)}' if facts else f'"{rule}"'

    def value(self, value: object) -> str:
        if not isinstance(value, dict):
            return show(value)
        return self.fact(value["fact"]) if isinstance(value["fact"], int) else str(value["fact"])

    def call(self, name: str, arguments: Iterable[object]) -> str:
        return f"{name}({', '.join(map(self.value, arguments))})"

    def sentence(self, event: Event) -> str:
        match event:
            case Given():
                return f"Given {_listed(event.members)}"
            case Asserted():
                inside = f" in {self.fact(event.parent)}" if event.parent else ""
                members = _listed(event.members)
                return f"Asserted {self.fact(event.fact)}{inside}{members and ': '}{members}"
            case Updated():
                members = f"{', '.join(event.published)} of " if event.published else ""
                return f"Updated {members}{self.fact(event.fact)}"
            case Retracted():
                return f"Retracted {self.fact(event.fact)}"
            case Tested():
                return self._tested(event)
            case Queued():
                return f"Added to the agenda: {self.match(event.rule, event.facts)}"
            case Dropped():
                return f"Removed from the agenda unfired: {self.match(event.rule, event.facts)}"
            case Fired():
                return f"Fired {self.match(event.rule, event.facts)}{self._cells(event.rule)}"
            case Assigned():
                member = self.member(event.fact, event.member)
                return f"Set {member} to {show(event.new)} (was {show(event.old)})"
            case Appended():
                return f"Appended {show(event.item)} to {self.member(event.fact, event.member)}"
            case Called():
                return f"Called {self.call(event.action, event.arguments)}"
            case Returned():
                return f"{self.call(event.function, event.arguments)} returned {show(event.result)}"
            case Omitted():
                if event.count is None:
                    return "The rest is left out: a replay goes no further than this"
                return f"{counted(event.count, 'event')} left out: a long trace keeps its start and its end"

    def _cells(self, rule: str) -> str:
        """A row's name says nothing of what it is for, so its tests go with it."""
        if not (place := row_of(self._program, rule)):
            return ""
        table, row = place
        return f": {'; '.join(map(describe, table.rules[row - 1].tests[table.ties :])) or 'any input'}"

    def _tested(self, event: Tested) -> str:
        verdict = VERDICTS[event.result]
        if event.compares:
            verdict += f" ({self.value(event.left)} against {self.value(event.right)})"
        elif not isinstance(event.left, bool):
            verdict += f" ({self.value(event.left)})"
        return f"Tested {self.match(event.rule, event.facts)}: {event.test} is {verdict}"


def _listed(members: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in members.items())


def _folded(program: Program, events: Iterable[Event]) -> Iterator[Event | str]:
    """The tests of a long table's rows become one line, so that its matched row can be found."""
    long = {
        row.name: table.name for table in program.tables if table.rules[LONG_TABLE:] for row in table.rules
    }

    def table_of(event: Event) -> str | None:
        return long.get(event.rule) if type(event) is Tested else None

    for table, group in groupby(events, table_of):
        if table is None:
            yield from group
        else:
            rows = {event.rule for event in group if type(event) is Tested}
            yield f'Tested {counted(len(rows), "row")} of the table "{table}"'


def narrate(program: Program, trace: Trace) -> Iterator[str]:
    """The trace as lines, with what each firing caused indented under it."""
    narrator = Narrator(program, trace.fact_types())
    indent = ""
    for event in _folded(program, trace.events):
        if isinstance(event, str):
            yield indent + event
        elif isinstance(event, Fired):
            number = f"{event.step}. "
            indent = " " * len(number)
            yield number + narrator.sentence(event)
        else:
            yield indent + narrator.sentence(event)
