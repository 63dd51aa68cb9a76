"""Works out a fact type from its declaration: its kind, its place among the others, and its members."""

from msgspec.structs import replace

from engine.language import model as m
from engine.language.choices import refuse_outside
from engine.language.expressions import ExpressionChecker
from engine.language.names import Names
from engine.language.paths import path_fault
from engine.language.problems import Refusal, Report, refuse
from engine.language.types import Choices, FactType, Kind, ListOf, Member, Signature
from engine.language.words import MAX_DEPTH


def declared_member(node: m.Member | m.Value, checker: ExpressionChecker) -> Member:
    """With what a member and a VALUE have in common."""
    member = Member(
        node.name, checker.names.value_type(node.type), None, None, node.optional, False, node.sensitive
    )
    if node.choices:
        with checker.report:
            member = replace(member, choices=_choices(node.choices, member, checker))
    if node.default:
        with checker.report:
            value = checker.typed(node.default, member.type, f"The DEFAULT of {node.name}")
            refuse_outside(member, node.default, value)
            return replace(member, default=checker.constant(node.default, value, "DEFAULT").value)
    return member


def _choices(name: m.Name, member: Member, checker: ExpressionChecker) -> Choices:
    names = checker.names
    if name.name not in names.constants:
        raise names.unknown(f"No CONST is called {name.name}.", name.name, name.start, names.constants)
    wanted = member.type if isinstance(member.type, ListOf) else ListOf(member.type)
    values = checker.converted(name, names.constants[name.name], wanted, f"The IN of {member.name}")
    found = checker.constant(name, values, "IN").value
    return Choices(name.name, found if isinstance(found, tuple) else (), name.name in names.ranges)


class FactTypeBuilder:
    """Give it each type after those that it extends or lies in."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._depths: dict[FactType, int] = {}

    def build(self, node: m.Fact, report: Report) -> None:
        fact_type = self.names.types[node.name]
        fact_type.kind = Kind(node.kind or Kind.JSON)
        fact_type.instances = node.instances
        fact_type.selectivity = None if node.selectivity is None else float(node.selectivity) / 100
        self._relate(node, fact_type, report)
        with report:
            fact_type.path = self._path(node.path, fact_type)
        checker = ExpressionChecker(self.names, node.source, report)
        own: set[str] = set()
        for member in node.members:
            with report:
                if member.name in own:
                    raise _at_name(member, f"{node.name} already has a member {member.name}.")
                own.add(member.name)
                self._add(member, fact_type, checker)
            if member.name not in fact_type.members and member.name not in fact_type.methods:
                self.names.spoilt.add(f"{node.name}.{member.name}")

    def _relate(self, node: m.Fact, fact_type: FactType, report: Report) -> None:
        depths = [0]
        for name in filter(None, (node.parent, *node.bases)):
            with report:
                other = self.names.fact_type(name)
                if other not in self._depths:
                    raise refuse(
                        name, f"{node.name} cannot extend or lie in {other}: that leads back to itself."
                    )
                if self._depths[other] >= MAX_DEPTH:
                    raise refuse(
                        name, f"Types may extend or lie in one another {MAX_DEPTH} deep.", code="limit"
                    )
                if other.kind is not fact_type.kind and (node.kind or len(depths) > 1):
                    raise refuse(
                        name,
                        f"{other} is {other.kind} and {node.name} is {fact_type.kind}; they must be alike.",
                    )
                fact_type.kind = other.kind
                depths.append(self._depths[other] + 1)
                if name is node.parent:
                    fact_type.parent = other
                else:
                    self._extend(fact_type, other, name)
        if len(fact_type.bases) < len(node.bases):
            self.names.spoilt.add(f"{node.name}.*")
        self._depths[fact_type] = max(depths)

    def _extend(self, fact_type: FactType, base: FactType, name: m.Name) -> None:
        fact_type.bases += (base,)
        fact_type.methods = base.methods | fact_type.methods
        for member in base.members.values():
            kept = fact_type.members.setdefault(member.name, member)
            if kept.type != member.type:
                raise refuse(
                    name, f"{member.name} is {member.type} in {base}, but {kept.type} in another base."
                )
            if member.sensitive:
                fact_type.members[member.name] = replace(kept, sensitive=True)

    def _path(self, path: m.Text | None, owner: FactType) -> str | None:
        if path and (fault := path_fault(path.value, owner.kind, self.names.namespaces)):
            raise refuse(path, fault, code="path")
        return path.value if path else None

    def _add(self, node: m.Member | m.Method, owner: FactType, checker: ExpressionChecker) -> None:
        is_class = owner.kind is Kind.CLASS
        side_effects = is_class if node.side_effects is None else node.side_effects
        if is_class and (fault := path_fault(node.name, Kind.CLASS, {})):
            raise _at_name(node, fault)
        inherited: Member | Signature | None = owner.members.get(node.name) or owner.methods.get(node.name)
        if inherited and isinstance(inherited, Signature) is not isinstance(node, m.Method):
            raise _at_name(node, f"{node.name} cannot be both a member and a method of {owner}.")
        if isinstance(node, m.Method):
            if not is_class:
                raise _at_name(node, f"Only a CLASS has methods, and {owner} is {owner.kind}.")
            if node.path and "." in (self._path(node.path, owner) or ""):
                raise refuse(node.path, "For a method, AT gives one name.", code="path")
            owner.methods[node.name] = self.names.signature(node, side_effects)
            return
        member = declared_member(node, checker)
        if isinstance(inherited, Member):
            if inherited.type != member.type:
                raise refuse(
                    node.type, f"{owner} inherits {node.name} as {inherited.type}.", str(inherited.type)
                )
            member = replace(member, sensitive=member.sensitive or inherited.sensitive)
        owner.members[node.name] = replace(
            member, path=self._path(node.path, owner), side_effects=side_effects
        )


def _at_name(node: m.Member | m.Method, message: str) -> Refusal:
    return Refusal(message, node.start, node.start + len(node.name))
