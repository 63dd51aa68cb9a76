"""Which values are SENSITIVE, by declaration or because rules copy them, derive them or join on them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations
from typing import Any

from msgspec.structs import replace

from engine.language.footprints import expressions_of
from engine.language.program import (
    Ancestor,
    Append,
    Assign,
    Compare,
    Constant,
    Create,
    Expression,
    HostCall,
    Operator,
    Perform,
    Program,
    Range,
    Read,
    Rule,
    Variable,
    operands,
    walk,
)
from engine.language.types import FactType, Member, holders, subtypes_among
from engine.tracing.events import (
    VALUES,
    Appended,
    Asserted,
    Assigned,
    Called,
    Event,
    Given,
    Returned,
    Tested,
    Updated,
)
from engine.tracing.overlaps import overlaps
from engine.tracing.phrases import MASKED, describe

# A type's name, or "" for the VALUEs, and a member's name.
type Place = tuple[str, str]


class Mask:
    """Hides sensitive values. `Mask()` hides nothing, and is false.

    `also` names members to treat as SENSITIVE although this program does not say so.
    """

    def __init__(self, program: Program | None = None, also: Iterable[Place] = ()) -> None:
        self._places: set[Place] = set()
        # Those of the places that do not merely overlap another.
        self._secrets: set[Place] = set()
        self._arguments: set[tuple[str, int]] = set()
        # The functions whose result is sensitive always, and those where it is in some call.
        self._secret_functions: set[str] = set()
        self._functions: set[str] = set()
        self._tests: dict[tuple[str, str], Expression] = {}
        self._rules: set[str] = set()
        self._types = {"": program.values, **program.types} if program else {}
        self._subtypes = subtypes_among(self._types.values())
        for name, fact_type in self._types.items():
            self._places |= {(name, member.name) for member in fact_type.members.values() if member.sensitive}
        self._secrets |= self._places
        for name, member in also:
            if name in self._types and member in self._types[name].members:
                self._add(self._types[name], member)
        if program and self._places:
            self._spread(program)
        self.names = {member for _, member in self._places}

    def __bool__(self) -> bool:
        return bool(self._places)

    def covers(self, type_name: str | None, member: str) -> bool:
        """With the type unknown, as after a gap in a trace, any member of that name is covered."""
        return member in self.names if type_name is None else (type_name, member) in self._places

    def secrets(self) -> Iterator[tuple[FactType, Member]]:
        return ((self._types[name], self._types[name].members[member]) for name, member in self._secrets)

    def covers_argument(self, name: str, position: int) -> bool:
        return (name, position) in self._arguments

    def covers_rule(self, name: str) -> bool:
        """Whether the rule handles a sensitive value, so that its error could quote one."""
        return name in self._rules

    def reveals(self, node: Expression) -> bool:
        """Whether the expression's value is, or is computed from, a sensitive one."""
        match node:
            case Read():
                return self._holds(node.variable.type, node.member.name)
            case Range():
                return node.value is not None and self.reveals(node.value)
            case HostCall():
                return node.signature.name in self._secret_functions or any(
                    map(self._hands_over, operands(node))
                )
            case _:
                return any(map(self.reveals, operands(node)))

    def operand(self, test: Expression, side: Expression, value: object) -> object:
        """One side of a test. The side across from a sensitive one would give it away too."""
        return value if isinstance(side, Constant) or not self.reveals(test) else hidden(value)

    def member(self, type_name: str | None, name: str, value: object) -> object:
        return hidden(value) if self.covers(type_name, name) else value

    def event(self, event: Event, fact_types: Mapping[int, str]) -> Event:
        if not self:
            return event
        match event:
            case Asserted() | Updated() | Given():
                kind = "" if isinstance(event, Given) else fact_types.get(event.fact)
                members = {name: self.member(kind, name, value) for name, value in event.members.items()}
                return replace(event, members=members)
            case Assigned() | Appended():
                kind = "" if event.fact == VALUES else fact_types.get(event.fact)
                if self.covers(kind, event.member):
                    if isinstance(event, Appended):
                        return replace(event, item=hidden(event.item))
                    return replace(event, old=hidden(event.old), new=hidden(event.new))
            case Tested() if test := self._tests.get((event.rule, event.test)):
                left, right = (test.left, test.right) if isinstance(test, Compare) else (test, test)
                return replace(
                    event,
                    left=self.operand(test, left, event.left),
                    right=self.operand(test, right, event.right),
                )
            case Called():
                return replace(event, arguments=self._call(event.action, event.arguments))
            case Returned() if event.function in self._functions:
                return replace(
                    event, arguments=self._call(event.function, event.arguments), result=hidden(event.result)
                )
        return event

    def _call(self, name: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(
            hidden(value) if self.covers_argument(name, at) else value for at, value in enumerate(arguments)
        )

    def _holds(self, fact_type: FactType, member: str) -> bool:
        return any((each.name, member) in self._places for each in self._subtypes.get(fact_type, ()))

    def _add(self, fact_type: FactType, member: str) -> None:
        for each in self._subtypes.get(fact_type, ()):
            self._places.add((each.name, member))
            self._secrets.add((each.name, member))

    def _hands_over(self, argument: Expression) -> bool:
        """A whole fact hands the host its members and those of the facts nested in it."""
        if not isinstance(argument, Variable | Ancestor):
            return self.reveals(argument)
        return any(
            argument.type in holder.lineage or holder in argument.type.lineage
            for name, _ in self._places
            for holder in holders(self._types[name])
        )

    def _spread(self, program: Program) -> None:
        flows = [flow for rule in program.rules for flow in _flows(rule)]
        for source in [source for fact_type, member, source in flows if self._holds(fact_type, member)]:
            self._add_origin(source)
        known = 0
        while known < len(self._places):
            known = len(self._places)
            for fact_type, member, source in flows:
                if self.reveals(source):
                    self._add(fact_type, member)
            self._add_aliases()
        for rule in program.rules:
            self._note_uses(rule)

    def _add_origin(self, source: Expression) -> None:
        """Where a marked member gets its value: a plain copy's original, or a function, which has no mark."""
        if isinstance(source, Read):
            self._add(source.variable.type, source.member.name)
        self._secret_functions.update(
            node.signature.name for node in walk(source) if isinstance(node, HostCall)
        )

    def _add_aliases(self) -> None:
        """Two members can be bound to the same key or element."""
        for secret_owner, secret in self.secrets():
            self._places.update(
                (name, member.name)
                for name, owner in self._types.items()
                for member in owner.members.values()
                if overlaps(owner, member, secret_owner, secret)
            )

    def _note_uses(self, rule: Rule) -> None:
        nodes = list(walk(*expressions_of(rule)))
        calls = [node for node in (*nodes, *rule.actions) if isinstance(node, HostCall | Perform)]
        for call in calls:
            name = call.signature.name
            self._arguments.update(
                (name, at) for at, value in enumerate(call.arguments) if self.reveals(value)
            )
            handed = (*call.arguments, *([call.target] if call.target else ()))
            if name in self._secret_functions or any(map(self._hands_over, handed)):
                self._functions.add(name)
                self._rules.add(rule.name)
        for node in filter(self.reveals, nodes):
            self._tests[rule.name, describe(node)] = node
            self._rules.add(rule.name)
        if any(self.reveals(action.target) for action in rule.actions if isinstance(action, Assign | Append)):
            self._rules.add(rule.name)


def hidden(value: object) -> object:
    """That a value is missing is no secret, and is often the explanation."""
    return None if value is None else MASKED


def _flows(rule: Rule) -> Iterator[tuple[FactType, str, Expression]]:
    """Each member whose value the rule ties to an expression."""
    for action in rule.actions:
        match action:
            case Assign() | Append():
                yield action.target.variable.type, action.target.member.name, action.value
            case Create():
                yield from ((action.type, member.name, value) for member, value in action.members)
            case Perform(target=Variable(type=owner)):
                yield from ((owner, name, value) for name in owner.members for value in action.arguments)
    for node in walk(*expressions_of(rule)):
        if isinstance(node, Compare) and node.operator in (Operator.EQUAL, Operator.IN, Operator.CONTAINS):
            for one, other in permutations((node.left, node.right)):
                if isinstance(one, Read):
                    yield one.variable.type, one.member.name, other
