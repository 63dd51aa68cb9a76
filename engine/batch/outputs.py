"""The columns that a batch adds to each row."""

from collections.abc import Mapping, Sequence

from engine.batch.columns import Columns, Target
from engine.executor.interceptor import Activity, FactView, Interceptor
from engine.executor.result import Result
from engine.facts.files import dump_json
from engine.facts.sheets.reading import folded
from engine.facts.sheets.values import text_of


class Onlooker(Interceptor):
    """Holds on to a run's facts, which read alike whether they are JSON, XML or objects."""

    watches_matching = False

    def __init__(self) -> None:
        self.facts: dict[int, FactView] = {}
        self.gone: set[int] = set()
        self.values: dict[str, object] = {}
        # The number of the last fact that was input.
        self.given = 0

    def values_given(self, values: Mapping[str, object]) -> None:
        self.values, self.given = dict(values), len(self.facts)

    def assigned(self, fact: FactView | None, member: str, old: object, new: object) -> None:
        if fact is None:
            self.values[member] = new

    def appended(self, fact: FactView | None, member: str, items: Sequence[object]) -> None:
        self.assigned(fact, member, None, items)

    def fact_activity(self, activity: Activity, fact: FactView, members: Sequence[str]) -> None:
        if activity == "assert":
            self.facts[fact.number] = fact
            self.gone.discard(fact.number)
        elif activity == "retract":
            self.gone.add(fact.number)


class Outputs:
    def __init__(self, columns: Columns, has_actions: bool) -> None:
        needs = columns.needs
        self._given = [each.name for each in columns.types]
        assigned = [
            Target(owner, member)
            for owner in (needs.values, *columns.types)
            for member in owner.members.values()
            if needs.is_output(owner, member)
        ]
        made = [
            Target(owner, member)
            for owner in needs.types.values()
            if needs.is_created(owner)
            for member in owner.members.values()
        ]
        self._assigned = [(target.type.name, target.member.name) for target in assigned]
        self._made = [(target.type.name, target.member.name) for target in made]
        self._shows_retracted = any(map(needs.may_retract, columns.types))
        self._shows_actions = has_actions
        bare = [name for _, name in self._assigned]
        headings = [
            target.member.name if bare.count(target.member.name) == 1 else str(target) for target in assigned
        ]
        headings += [f"New {target}" for target in made]
        headings += [
            *["Retracted"] * self._shows_retracted,
            "Rules fired",
            *["Actions"] * has_actions,
            "Error",
        ]
        self.header = _apart_from(columns.header, headings)

    def of_run(self, result: Result, onlooker: Onlooker) -> list[object]:
        """The row's own facts came first, so the first of each type is the row's."""
        own: dict[str, FactView] = {}
        made: dict[str, list[dict[str, object]]] = {}
        for number, fact in onlooker.facts.items():
            if fact.type_name in self._given and fact.type_name not in own:
                own[fact.type_name] = fact
            elif number > onlooker.given and number not in onlooker.gone:
                made.setdefault(fact.type_name, []).append(fact.members())
        members = {name: fact.members() for name, fact in own.items()} | {"": onlooker.values}
        cells = [members.get(owner, {}).get(name) for owner, name in self._assigned]
        cells += [_one_or_all([each.get(name) for each in made.get(owner, ())]) for owner, name in self._made]
        if self._shows_retracted:
            cells.append([name for name, fact in own.items() if fact.number in onlooker.gone])
        cells.append("; ".join(dict.fromkeys(result.fired)))
        if self._shows_actions:
            cells.append("; ".join(f"{call['action']}({_arguments(call['args'])})" for call in result.calls))
        return [*cells, None]

    def of_error(self, error: str) -> list[object]:
        return [*[None] * (len(self.header) - 1), error]


def _one_or_all(values: list[object]) -> object:
    return values[0] if len(values) == 1 else values


def _arguments(arguments: list[object]) -> str:
    return ", ".join(dump_json(each) if isinstance(each, dict) else text_of(each) for each in arguments)


def _apart_from(given: Sequence[str], added: list[str]) -> list[str]:
    """A member that is read and also assigned has two columns: `Total`, and `Total after`."""
    taken, headings = set(map(folded, given)), []
    for heading in added:
        while folded(heading) in taken:
            heading += " after"
        taken.add(folded(heading))
        headings.append(heading)
    return headings
