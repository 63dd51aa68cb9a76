"""Writes one rule, or says why BRL cannot hold it."""

from collections import defaultdict
from collections.abc import Iterator

from engine.brl import dotnet
from engine.brl.origins import DotNetClass
from engine.brl.writing.conditions import compare, write_condition
from engine.brl.writing.markup import Inexpressible, element
from engine.brl.writing.values import Setting, ValueWriter, built_in_link
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language import program as p
from engine.language.bindings import Mentions
from engine.language.types import Kind


class RuleWriter:
    def __init__(self, setting: Setting, program: p.Program) -> None:
        self._setting = setting
        self._checked = {rule.name: rule for rule in program.rules}
        self._extended = {base for each in program.types.values() for base in each.bases}
        # By a member's name, where assigning it is enough for conditions to see it.
        self._testers: defaultdict[str, list[tuple[p.Read, p.Rule]]] = defaultdict(list)
        for rule in () if program.explicit_chaining else program.rules:
            for part in (part for test in rule.tests for part in p.walk(test)):
                if isinstance(part, p.Read):
                    self._testers[part.member.name].append((part, rule))

    def write(self, rule: m.Rule) -> Element:
        if rule.group is not None or rule.newest_first:
            raise Inexpressible("is in a GROUP" if rule.group is not None else "fires NEWEST FIRST")
        values = ValueWriter(self._setting, rule)
        condition = write_condition(values, rule.condition)
        actions = [made for action in rule.actions for made in _action(values, action)]
        self._refuse_other_meaning(self._checked[rule.name])
        if idle := _only_listed(rule):
            # BRL binds a fact only by naming it.
            there = (compare("!=", values.reference(name), values.term(m.Null())) for name in idle)
            condition = element("and", condition, *there)
        parts = element("if", condition), element("then", *actions)
        return element("rule", *parts, name=rule.name, priority=rule.priority, active=rule.enabled)

    def _refuse_other_meaning(self, rule: p.Rule) -> None:
        for test in rule.tests:
            if isinstance(test, p.Compare) and isinstance(test.left, p.Ancestor):
                raise Inexpressible("keeps nested facts with their parent")
        for each in rule.bindings:
            if each.type in self._extended and each.type.kind is not Kind.CLASS:
                raise Inexpressible(f"is about {each.type.name}, which other types extend")
        published = {
            action.variable
            for action in rule.actions
            if isinstance(action, p.Update | p.Reassert | p.Retract)
        }
        for action in rule.actions:
            if isinstance(action, p.Assign) and action.target.variable not in published:
                self._refuse_chaining(rule, action.target)

    def _refuse_chaining(self, rule: p.Rule, target: p.Read) -> None:
        for read, tester in self._testers.get(target.member.name, ()):
            related = read.variable.type.lineage & target.variable.type.lineage
            if related and (tester is not rule or len(rule.bindings) > 1):
                raise Inexpressible(
                    f"counts on “{tester.name}” seeing the new {target.member.name} at once, "
                    "which takes an Update there"
                )


def _only_listed(rule: m.Rule) -> list[str]:
    listed = [each.name for each in rule.bindings]
    unlisted = m.Rule(rule.name, rule.condition, rule.actions)
    named = {each.name for each in Mentions(unlisted, listed).bindings()} if listed else set()
    return [name for name in listed if name not in named]


def _action(values: ValueWriter, node: m.Action) -> Iterator[Element]:
    match node:
        case m.Assign(m.Access() as target, value):
            yield values.member(target, value)
        case m.Assign(m.Name(name)):
            raise Inexpressible(f"sets the VALUE {name}")
        case m.Call(owner=str()):
            yield values.member(node)
        case m.Call(name):
            raise Inexpressible(f"calls the ACTION {name}")
        case m.Control("Clear"):
            yield element("clear")
        case m.Control("Halt"):
            yield element("halt", element("clearagenda", values.term(m.Boolean(True), dotnet.BOOLEAN)))
        case m.Control(verb, targets):
            tag = "assert" if verb == "Reassert" else verb.lower()
            for each in targets:
                if not isinstance(each, m.Name) or each.name in values.setting.names.values.members:
                    raise Inexpressible("updates one member, not a whole fact")
                yield element(tag, built_in_link(tag), element("object", values.reference(each.name)))
        case m.Create():
            yield _creation(values, node)
        case _:
            raise Inexpressible("appends to a list")


def _creation(values: ValueWriter, node: m.Create) -> Element:
    bound = values.bound(node.type.name)
    if (
        not isinstance(bound.origin, DotNetClass)
        or bound.type.parent
        or any(each.member for each in node.arguments)
    ):
        raise Inexpressible(f"makes a new {node.type.name}, which takes a .NET constructor")
    arguments = (element("argument", values.term(each.value)) for each in node.arguments)
    made = element("createobject", values.reference(node.type.name)[0], *arguments)
    return element("assert", element("object", made))
