"""Working memory and the agenda after any one firing."""

from msgspec import Struct

from engine.analysis.history import History, Life
from engine.tracing.events import VALUES, Dropped, Facts, Fired, Queued

type Match = tuple[str, Facts]


class MemberChange(Struct, frozen=True):
    name: str
    before: str
    after: str
    changed: bool


class FactChange(Struct, frozen=True):
    """One fact at two points of the run. `fate` is added, retracted, changed or unchanged."""

    number: int
    label: str
    parent: str
    fate: str
    members: list[MemberChange]


class Agenda(Struct, frozen=True):
    # In the order in which they would fire.
    waiting: list[Match]
    added: set[Match]
    removed: list[Match]


class Changes:
    """The facts between two positions, those that changed first. Each is worded only when asked for."""

    def __init__(self, history: History, start: int, end: int) -> None:
        self._history, self._start, self._end = history, start, end
        fates = (
            (life, self._fate(life))
            for life in history.lives.values()
            if life.number > 0 or (life.number == VALUES and life.type.members)
        )
        self._facts = sorted(
            ((life, fate) for life, fate in fates if fate),
            key=lambda entry: (entry[0].number != VALUES, entry[1] == "unchanged"),
        )

    def __len__(self) -> int:
        return len(self._facts)

    def __getitem__(self, part: slice) -> list[FactChange]:
        return [self._worded(life, fate) for life, fate in self._facts[part]]

    def _fate(self, life: Life) -> str:
        before, after = life.present_before(self._start), life.present_before(self._end)
        if not after:
            touched = any(self._start <= entry.position < self._end for entry in life.presence)
            return "retracted" if touched else ""
        if not before:
            return "added"
        written = (name for name, writes in life.writes.items() if writes[-1].position >= self._start)
        return "changed" if any(self._differs(life, name) for name in written) else "unchanged"

    def _differs(self, life: Life, name: str) -> bool:
        return bool(life.value_before(name, self._start) != life.value_before(name, self._end))

    def _worded(self, life: Life, fate: str) -> FactChange:
        history, existed = self._history, life.present_before(self._start)
        members = [
            MemberChange(
                name,
                history.shown(life, name, life.value_before(name, self._start)) if existed else "",
                history.shown(life, name, life.value_before(name, self._end)),
                existed and self._differs(life, name),
            )
            for name in life.type.members
            if name in life.writes
        ]
        label = history.narrator.fact(life.number) if life.number else "Values"
        return FactChange(
            life.number, label, history.narrator.fact(life.parent) if life.parent else "", fate, members
        )


def memory_after(history: History, step: int) -> Changes:
    return Changes(history, max(history.start_of(step), 0), history.end_of(step))


def overall_changes(history: History) -> Changes:
    """From the input to the end of the run."""
    return Changes(history, history.end_of(0), len(history.events))


def agenda_after(history: History, step: int) -> Agenda:
    """Needs a trace of the level AGENDA."""
    waiting: set[Match] = set()
    added: set[Match] = set()
    removed: dict[Match, None] = {}
    start = history.start_of(step)
    for position, event in enumerate(history.events[: history.end_of(step)]):
        if type(event) is Queued:
            match = event.rule, event.facts
            waiting.add(match)
            if match in removed:
                del removed[match]
            elif position > start:
                added.add(match)
        elif type(event) is Dropped or type(event) is Fired:
            match = event.rule, event.facts
            waiting.discard(match)
            if position > start:
                removed[match] = None
    places = {rule.name: (-rule.priority, place) for place, rule in enumerate(history.program.rules)}

    def turn(match: Match) -> tuple[tuple[int, int], list[int]]:
        name, facts = match
        return places[name], [-number if history.rules[name].newest_first else number for number in facts]

    return Agenda(sorted(waiting, key=turn), added & waiting, list(removed))
