"""From a document's nodes to a flow's states."""

import re
from collections.abc import Callable

from engine.flows import definition as d
from engine.flows import expressions as e
from engine.flows.data import MAX_KEY
from engine.flows.document import Node
from engine.flows.fields import EARLY, LATE, SUFFIX, Fields, Notes, fields_of
from engine.flows.parameters import ASK, check_parameters

MAX_RETRIES = 10_000
_ACTION = re.compile(r"[\w.-]+:[\w.-]+")


class Reader:
    def __init__(self) -> None:
        self.notes = Notes()
        self.states: list[d.State] = []
        self.names: dict[d.State, Node] = {}
        # The names that the states of the machine being read go on to.
        self.targets: list[Node] = []
        self.types: dict[str, Callable[[Fields], d.State]] = {
            "Pass": lambda fields: d.Pass(),
            "Task": self._task,
            "Choice": self._choice,
            "Wait": self._wait,
            "Parallel": self._parallel,
            "Map": self._map,
            "Succeed": lambda fields: d.Succeed(),
            "Fail": self._fail,
        }

    def flow(self, root: Node) -> d.Flow:
        with fields_of(root, "A flow", self.notes) as fields:
            fields.word("Type", ["StateMachine"], required=True)
            fields.word("SpecVersion", ["v1"], required=True)
            name = fields.name("Name")
            description, timeout = fields.text("Description"), fields.number("Timeout", 0, 0, d.YEAR)
            machine = self._machine(fields)
        self.states.sort(key=lambda state: (state.line, self.names[state].column))
        for number, state in enumerate(self.states):
            state.number = number
        return d.Flow(name.text if name else "", description, timeout or None, machine, self.states)

    def _machine(self, fields: Fields) -> d.Machine:
        notes = self.notes
        outer = self.targets, notes.reads, notes.probes
        self.targets = []
        machine = d.Machine(self._target(fields, "StartAt") or "")
        for node in fields.items("States", required=True):
            if len(self.states) >= d.MAX_STATES:
                notes.error(node, f"A flow may have at most {d.MAX_STATES:,} states.")
                self.targets = []
                break
            self._state(node, machine)
        for target in self.targets:
            if machine.states and target.text not in machine.states:
                notes.unknown(
                    target, f'No state in this list of States is named "{target.text}".', machine.states
                )
        self.targets, notes.reads, notes.probes = outer
        return machine

    def _inner_machine(self, node: Node, what: str) -> d.Machine:
        with fields_of(node, what, self.notes) as fields:
            fields.text("Name")
            fields.text("Description")
            return self._machine(fields)

    def _target(self, fields: Fields, name: str, *, required: bool = True) -> str | None:
        if not (node := fields.name(name, required=required)):
            return None
        self.targets.append(node)
        return node.text

    def _state(self, node: Node, machine: d.Machine) -> None:
        notes = self.notes
        notes.reads, notes.probes = [], set()
        with fields_of(node, "A state", notes) as fields:
            kind, name = fields.word("Type", self.types, required=True), fields.name("Name")
            if kind:
                fields.what = f"A {kind} state"
                state = self.types[kind](fields)
                self._common(state, fields)
            else:
                state = d.Pass()
                fields.taken.update(fields.given)
        if not name:
            return
        if name.text in machine.states:
            notes.error(name, f'Another state here is named "{name.text}".')
        state.name, state.machine, state.line, state.last_line = name.text, machine, node.line, node.last_line
        state.reads, state.probes = notes.reads, notes.probes
        machine.states[state.name] = state
        self.states.append(state)
        self.names[state] = name

    def _common(self, state: d.State, fields: Fields) -> None:
        state.description = fields.text("Description")
        state.input = fields.constructor("InputConstructor")
        state.output = fields.constructor("OutputConstructor", LATE)
        if node := fields.get("GlobalConstructor"):
            state.globals, state.writes = self.notes.constructor(node, LATE), self._global_keys(node)
        if isinstance(state, d.Task | d.Parallel | d.Map):
            state.retries = [self._retry(node) for node in fields.items("Retry")]
            state.catches = [self._catch(node) for node in fields.items("Catch")]
        end = fields.get("End")
        if end and not isinstance(end.value, bool):
            self.notes.error(end, "End must be true or false.")
        if not isinstance(state, d.Choice | d.Succeed | d.Fail):
            state.next = self._target(fields, "Next", required=False)
            if end and end.value and state.next:
                self.notes.error(end, "A state gives Next or End: true, not both.")
            elif not (end and end.value) and not fields.get("Next"):
                fields.missing.append("Next, or End: true")

    def _global_keys(self, node: Node) -> dict[str, Node]:
        if not isinstance(node.value, dict):
            self.notes.error(node, "GlobalConstructor must be a mapping from each global's key to its value.")
            return {}
        keys = {key.removesuffix(SUFFIX): child.key for key, child in node.value.items()}
        for key, place in keys.items():
            if (size := len(key.encode())) > MAX_KEY:
                self.notes.error(
                    place, f"This key is {size} bytes, and a global's key may be at most {MAX_KEY}."
                )
            elif not key or "\0" in key:
                self.notes.error(place, "A global's key may not be empty or hold a NUL.")
        return keys

    def _errors(self, fields: Fields) -> list[str]:
        codes = fields.items("Errors", required=True)
        for code in codes:
            if not code.text:
                self.notes.error(code, "Each of Errors is a code, such as FnF.ALL.")
        return [code.text for code in codes]

    def _retry(self, node: Node) -> d.Retry:
        with fields_of(node, "A Retry rule", self.notes) as fields:
            fields.text("Description")
            return d.Retry(
                errors=self._errors(fields),
                attempts=int(fields.number("MaxAttempts", 3, 0, MAX_RETRIES, whole=True)),
                interval=fields.number("IntervalSeconds", 1, 0, d.YEAR),
                rate=fields.number("BackoffRate", 2, 1, 1000),
                longest=fields.number("MaxBackoffSeconds", 24 * 3600, 0, d.YEAR),
            )

    def _catch(self, node: Node) -> d.Catch:
        with fields_of(node, "A Catch rule", self.notes) as fields:
            fields.text("Description")
            return d.Catch(
                errors=self._errors(fields),
                next=self._target(fields, "Next") or "",
                output=fields.constructor("OutputConstructor", LATE),
            )

    def _seconds(self, fields: Fields, name: str) -> e.Expression | None:
        if computed := fields.computed(name):
            return computed
        fields.number(name, 0, 0, d.YEAR)
        return e.Literal(node.value) if (node := fields.get(name)) else None

    def _wait(self, fields: Fields) -> d.State:
        if not (seconds := self._seconds(fields, "Seconds")):
            fields.missing.append("Seconds")
        return d.Wait(seconds=seconds or e.Literal(0))

    def _fail(self, fields: Fields) -> d.State:
        code, detail = (fields.computed(name) or e.Literal(fields.text(name)) for name in ("Code", "Detail"))
        return d.Fail(code=code, detail=detail)

    def _choice(self, fields: Fields) -> d.State:
        branches = []
        for node in fields.items("Branches", required=True):
            with fields_of(node, "A branch of a Choice", self.notes) as branch:
                branch.text("Description")
                condition, target = branch.get("Condition", required=True), self._target(branch, "Next")
                if condition and target:
                    branches.append(d.Branch(self.notes.expression(condition), condition.text, target))
        return d.Choice(branches=branches, next=self._target(fields, "Default", required=False))

    def _task(self, fields: Fields) -> d.State:
        action = fields.name("Action")
        if action and not _ACTION.fullmatch(action.text):
            self.notes.error(action, "An Action is written Service:Operation, such as Rules:Execute.")
        elif action and not fields.get("Parameters" + SUFFIX):
            check_parameters(action, fields.get("Parameters"), self.notes)
        mode = d.Mode(fields.word("TaskMode", list(d.Mode)) or d.Mode.REQUEST)
        return d.Task(
            action=action.text if action else "",
            parameters=fields.constructor("Parameters"),
            mode=d.Mode.CUSTOM_CALLBACK if action and action.text == ASK else mode,
            timeout=self._seconds(fields, "Timeout"),
        )

    def _parallel(self, fields: Fields) -> d.State:
        nodes = fields.items("Branches", required=True)
        if len(nodes) > d.MAX_BRANCHES:
            self.notes.error(nodes[d.MAX_BRANCHES], f"A Parallel may have at most {d.MAX_BRANCHES} branches.")
        return d.Parallel(branches=[self._inner_machine(node, "A branch") for node in nodes])

    def _map(self, fields: Fields) -> d.State:
        items, processor = fields.get("ItemsPath"), fields.get("Processor", required=True)
        # CloudFlow's manual has both spellings.
        limits = [
            fields.number(name, 0, 0, d.MAX_ITEMS, whole=True)
            for name in ("MaxConcurrency", "MaxConcuccency")
        ]
        distributed, count, percentage = False, *self._tolerance(fields)
        if node := fields.get("ProcessorConfig"):
            with fields_of(node, "ProcessorConfig", self.notes) as config:
                mode = config.word("Mode", ["Inline", "Distributed"])
                express = config.word("ExecutionMode", ["Standard", "Express"])
                distributed = mode == "Distributed" or bool(express and not mode)
                count, percentage = map(max, (count, percentage), self._tolerance(config), strict=True)
        return d.Map(
            items=self.notes.expression(items) if items else e.Variable("Input"),
            item=fields.constructor("ItemConstructor", (*EARLY, "Item")),
            processor=self._inner_machine(processor, "A Processor") if processor else d.Machine(),
            concurrency=int(max(limits)),
            distributed=distributed,
            tolerated_count=int(count),
            tolerated_percentage=percentage,
        )

    def _tolerance(self, fields: Fields) -> tuple[float, float]:
        return (
            fields.number("ToleratedFailedCount", 0, 0, d.MAX_ITEMS, whole=True),
            fields.number("ToleratedFailedPercentage", 0, 0, 100),
        )
