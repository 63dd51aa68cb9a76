"""What a flow does with its globals that its author may not mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from engine.errors import Problem
from engine.flows.definition import Machine, Map, Parallel, State
from engine.flows.document import Node
from engine.flows.hints import Hints

MOST_FINDINGS = 200

type Keys = frozenset[str]


def findings_in(machine: Machine, names: dict[State, Node]) -> list[Problem]:
    return list(islice(_Survey(machine, names).findings(machine, frozenset(), frozenset()), MOST_FINDINGS))


def _sharing(machines: Iterable[Machine]) -> Iterator[State]:
    """Their states at any depth, but for those that have a store of their own."""
    for machine in machines:
        for state in machine.states.values():
            yield state
            yield from _sharing(_sharing_machines(state))


def _sharing_machines(state: State) -> list[Machine]:
    return [] if isinstance(state, Map) and state.distributed else state.inner


def _written(machines: Iterable[Machine]) -> Keys:
    return frozenset(key for state in _sharing(machines) for key in state.writes)


class _Survey:
    def __init__(self, machine: Machine, names: dict[State, Node]) -> None:
        self.names = names
        self.hints = Hints()
        self.all_keys = _written([machine])
        self.reported: set[tuple[State, str]] = set()

    def findings(self, machine: Machine, given: Keys, of_parent: Keys) -> Iterator[Problem]:
        """`given` may be written before the machine starts or beside it. `of_parent` are out of its reach."""
        before = _written_before(machine, given)
        for state in machine.states.values():
            if state not in before:
                yield self.names[state].problem(f'Nothing leads to "{state.name}".', "unreachable-state")
                continue
            within = _written(_sharing_machines(state))
            yield from self._unwritten_reads(state, before[state], within, of_parent)
            if isinstance(state, Parallel):
                yield from self._parallel(state, before[state], of_parent)
            elif isinstance(state, Map) and state.distributed:
                yield from self.findings(
                    state.processor, frozenset(), of_parent | _written([machine]) | given
                )
            elif isinstance(state, Map):
                yield from self._inline_map(state)
                yield from self.findings(state.processor, before[state], of_parent)

    def _unwritten_reads(
        self, state: State, before: Keys, within: Keys, of_parent: Keys
    ) -> Iterator[Problem]:
        for key, place, late in state.reads:
            if key in before or (late and key in within) or key in state.probes:
                continue
            if key in of_parent:
                message = (
                    "A distributed Map's child has an empty store of its own, so it cannot read "
                    f'the global "{key}" of its parent. Hand it over in the ItemConstructor.'
                )
                yield place.problem(message, "parent-global")
            else:
                advice = "" if key in self.all_keys else self.hints.sentence(key, self.all_keys)
                if key in state.writes:
                    advice = " A state's constructors see the store as it was before its own write."
                yield place.problem(
                    f'No path to "{state.name}" has written the global "{key}".{advice}', "unwritten-global"
                )

    def _parallel(self, state: Parallel, before: Keys, of_parent: Keys) -> Iterator[Problem]:
        writers: dict[str, dict[int, State]] = defaultdict(dict)
        for index, branch in enumerate(state.branches):
            for member in _sharing([branch]):
                for key in member.writes:
                    writers[key].setdefault(index, member)
        for index, branch in enumerate(state.branches):
            rivals = {key: writer for key, by in writers.items() for at, writer in by.items() if at != index}
            for member in _sharing([branch]):
                for key in filter(rivals.__contains__, member.writes):
                    both = f'"{member.name}" and "{rivals[key].name}" both write the global "{key}"'
                    yield from self._race(
                        member, key, member.writes[key], f"{both} in parallel. The later write wins."
                    )
                for key, place, _ in member.reads:
                    if key in rivals:
                        what = (
                            f'"{member.name}" reads the global "{key}" while "{rivals[key].name}" writes it'
                        )
                        yield from self._race(
                            member, key, place, f"{what} in parallel. Either may come first."
                        )
            yield from self.findings(branch, before | frozenset(rivals), of_parent)

    def _inline_map(self, state: Map) -> Iterator[Problem]:
        advice = (
            "Only the last write stays"
            if state.concurrency == 1
            else "They overlap, so any one write may win"
        )
        for member in _sharing(state.inner):
            read = {each.key for each in member.reads} | member.probes
            for key, place in member.writes.items():
                # One at a time, a state that builds on the old value loses nothing.
                if not (state.concurrency == 1 and key in read):
                    message = f'Every iteration of "{state.name}" writes the global "{key}". {advice}.'
                    yield from self._race(member, key, place, message)

    def _race(self, state: State, key: str, place: Node, message: str) -> Iterator[Problem]:
        if (state, key) not in self.reported:
            self.reported.add((state, key))
            yield place.problem(message, "global-race")


def _written_before(machine: Machine, given: Keys) -> dict[State, Keys]:
    """For each state that can be reached, the keys that some path to it has written."""
    start = machine.states[machine.start]
    bits = {key: 1 << place for place, key in enumerate(_written([machine]) - given)}
    asked = {read.key for state in _sharing([machine]) for read in state.reads} & bits.keys()

    def mask(keys: Iterable[str]) -> int:
        return sum(bits.get(key, 0) for key in keys)

    own = {state: mask(state.writes) for state in machine.states.values()}
    within = {state: mask(_written(_sharing_machines(state))) for state in own}
    before, waiting = {start: 0}, [start]
    while waiting:
        state = waiting.pop()
        for way in state.exits():
            if way.target is not None:
                target = machine.states[way.target]
                # A state that failed writes nothing, though its branches may have.
                keys = (
                    before.get(target, 0) | before[state] | within[state] | (0 if way.caught else own[state])
                )
                if before.get(target) != keys:
                    before[target] = keys
                    waiting.append(target)

    def relevant(state: State) -> Iterable[str]:
        return asked if state.inner else (read.key for read in state.reads)

    return {
        state: given | frozenset(key for key in relevant(state) if bits.get(key, 0) & keys)
        for state, keys in before.items()
    }
