"""Checks a rule's actions."""

from collections.abc import Iterator

from engine.language import model as m
from engine.language import program as p
from engine.language.calls import check_perform
from engine.language.choices import refuse_outside
from engine.language.conversions import convert, described
from engine.language.expressions import ExpressionChecker
from engine.language.operands import shown
from engine.language.printer import print_action
from engine.language.problems import Refusal, refuse
from engine.language.tables.reference import refuse_changes
from engine.language.types import ListOf, Member, Scalar


def check_action(checker: ExpressionChecker, node: m.Action) -> list[p.Action]:
    actions = _checked(checker, node)
    refuse_changes(node, actions)
    return actions


def _checked(checker: ExpressionChecker, node: m.Action) -> list[p.Action]:
    match node:
        case m.Assign():
            return [_assign(checker, node)]
        case m.Append():
            return [_append(checker, node)]
        case m.Create():
            return [_create(checker, node)]
        case m.Call():
            return [check_perform(checker, node)]
        case m.Control("Halt"):
            return [p.Halt()]
        case m.Control("Clear"):
            return [p.RetractAll(None)]
        case m.Control("Update"):
            return list(_updates(checker, node))
    return [_on_fact(checker, node.verb, target) for target in node.targets]


def _target(checker: ExpressionChecker, node: m.Name | m.Access) -> p.Read:
    target = checker.expression(node)
    if isinstance(target, p.Read):
        return target
    if isinstance(target, p.Variable):
        raise refuse(node, f"{shown(node)} is a whole fact. Assign to one of its members.")
    raise refuse(node, f"{shown(node)} is a constant. Declare it as a VALUE to change it.")


def _assign(checker: ExpressionChecker, node: m.Assign) -> p.Assign:
    target, value = _target(checker, node.target), node.value
    match value:
        case m.Logic("AND", (first, *_)) if target.type is not Scalar.BOOLEAN or isinstance(first, m.Boolean):
            raise refuse(value, "Actions are separated by a new line or a semicolon, not by AND.")
    assigned = checker.typed(value, target.type, checker.text(node.target))
    refuse_outside(target.member, value, assigned)
    return p.Assign(target, assigned)


def _append(checker: ExpressionChecker, node: m.Append) -> p.Append:
    target = _target(checker, node.target)
    if not isinstance(target.type, ListOf):
        raise checker.misfit(node.target, target, "a list", "Append")
    item = checker.typed(node.value, target.type.item, f"An item of {shown(node.target)}")
    refuse_outside(target.member, node.value, item)
    return p.Append(target, item)


def _updates(checker: ExpressionChecker, node: m.Control) -> Iterator[p.Update]:
    members: dict[p.Variable, dict[Member, None]] = {}
    for written in node.targets:
        target = checker.expression(written)
        if isinstance(target, p.Variable):
            yield p.Update(target)
        elif isinstance(target, p.Read):
            members.setdefault(target.variable, {})[target.member] = None
        else:
            raise refuse(written, f"{shown(written)} is a constant, so there is nothing to update.")
    yield from (p.Update(variable, tuple(named)) for variable, named in members.items())


def _on_fact(checker: ExpressionChecker, verb: m.Verb, target: m.Name | m.Access) -> p.Action:
    if isinstance(target, m.Access):
        raise refuse(target, f"{verb} takes a whole fact, not a member.", target.owner)
    if verb == "RetractByType":
        return p.RetractAll(checker.names.fact_type(target))
    variable = checker.fact(target.name, target.start)
    return p.Retract(variable) if verb == "Retract" else p.Reassert(variable)


def _create(checker: ExpressionChecker, node: m.Create) -> p.Create:
    fact_type = checker.names.fact_type(node.type)
    given: dict[str, p.Expression] = {}
    for argument in node.arguments:
        if name := argument.member:
            member = checker.member(fact_type, name, argument.start)
            if name in given:
                raise Refusal(f"{name} is given twice.", argument.start, argument.start + len(name))
            given[name] = checker.typed(argument.value, member.type, f"{fact_type}.{name}")
            refuse_outside(member, argument.value, given[name])
    copied: dict[str, p.Expression] = {}
    for argument in node.arguments:
        if argument.member:
            continue
        source = checker.expression(argument.value)
        if not isinstance(source, p.Variable):
            raise refuse(
                argument, f"Say which member of {fact_type} this is for: Member = {shown(argument.value)}."
            )
        for name, member in fact_type.members.items():
            if name in source.type.members and name not in given and name not in copied:
                read = p.Read(source, source.type.members[name])
                if not (value := convert(read, member.type)):
                    message = f"{source.name}.{name} is {described(read.type)}, and {fact_type}.{name} needs"
                    raise refuse(
                        argument, f"{message} {described(member.type)}. Add {name} = … to give it one."
                    )
                copied[name] = value
    parent = None
    if fact_type.parent or node.parent:
        parent = checker.scope.parent_for(fact_type, node, node.parent)
        if parent is None:
            message = f"A new {fact_type} goes inside its {fact_type.parent}, and this rule names none."
            cure = f"{print_action(node)} IN {fact_type.parent}"
            raise refuse(node, f"{message} Add IN {fact_type.parent} to make one in each.", cure)
    members = tuple([(fact_type.members[name], value) for name, value in (copied | given).items()])
    return p.Create(fact_type, members, parent, frozenset(copied))
