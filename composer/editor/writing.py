"""From the builder's tree to a whole rule of the model."""

import re
from contextlib import suppress
from itertools import zip_longest

from composer.editor import choices as c
from composer.editor import tree as t
from composer.editor.conditions import ConditionWriter, name_or_gap
from composer.editor.terms import gap
from composer.explorer.literals import formula_of
from engine.facts.convert import Unfit
from engine.language import model as m
from engine.language.names import Names
from engine.language.types import ListOf, Type
from engine.language.words import MAX_SETTING_DIGITS

UNTITLED = "Untitled rule"
_PRIORITY = re.compile(rf"-?[0-9]{{1,{MAX_SETTING_DIGITS}}}")


class RuleWriter(ConditionWriter):
    def rule(self, part: t.Rule, names: Names) -> m.Rule:
        choices = c.Choices(names, {}).within(*part.bindings)
        priority = part.priority.strip() or "0"
        if not _PRIORITY.fullmatch(priority):
            self.mistakes[id(part)] = f"The priority is a whole number of up to {MAX_SETTING_DIGITS} digits."
            priority = "0"
        rule = m.Rule(
            part.name if part.name.strip() else UNTITLED,
            self.group(part.condition, choices) or m.Boolean(True),
            tuple(self._step(step, choices) for step in part.steps),
            int(priority),
            part.newest_first,
            part.group if part.group.strip() else None,
            part.enabled,
            tuple(self.binding(binding, choices) for binding in part.bindings),
            above=tuple(_comment(line) for line in part.note.rstrip().splitlines()),
            beside=part.beside,
            below=part.below,
        )
        return self.made(part, rule)

    def _step(self, part: t.Step, choices: c.Choices) -> m.Action:
        menu = choices.targets(part.verb)
        verb, target = part.fitted
        if verb != part.verb:
            part.arguments = []
            part.target = part.target if c.offers(menu, part.target) else ""
        if part.verb == "Call":
            _settle_callee(part, menu)
        is_new = (verb, target) != (part.verb, part.target)
        part.fitted = part.verb, part.target
        self.looks[id(part)] = {
            "verbs": c.as_html({"": c.VERBS}, part.verb),
            "targets": c.as_html(menu, part.target),
        }
        action = self._action(part, choices, is_new)
        action.above, action.beside = part.above, part.beside
        return self.made(part, action)

    def _action(self, part: t.Step, choices: c.Choices, is_new: bool) -> m.Action:
        target = _reference(part.target)
        match part.verb:
            case "Set":
                kind = choices.type_of(target)
                assignment = m.Assign(target, self._given(part.value, kind, choices, target))
                self.suggest(part.value, target, kind)
                return assignment
            case "Append":
                kind = choices.type_of(target)
                item = kind.item if isinstance(kind, ListOf) else None
                return m.Append(target, self.term(part.value, item, choices, subject=target)[0])
            case "Create":
                return self._create(part, choices, is_new)
            case "Call":
                return self._call(part, choices, is_new)
            case "Clear" | "Halt":
                return m.Control(part.verb)
        return m.Control(part.verb, (target,))

    def _given(
        self, part: t.Term, wanted: Type | None, choices: c.Choices, subject: m.Expression | None = None
    ) -> m.Expression:
        return self.term(part, wanted, choices, assigned=True, subject=subject)[0]

    def _create(self, part: t.Step, choices: c.Choices, is_new: bool) -> m.Create:
        kind = choices.names.types.get(part.target)
        members = kind.members if kind else {}
        parents = choices.parents(part.target, any_too=False)
        if is_new:
            part.parent = ""
            part.arguments = [each for each in part.arguments if each.member in (t.COPY, *members)]
        self.looks[id(part)]["parents"] = c.as_html(parents, part.parent) if parents or part.parent else ""
        arguments = []
        for each in part.arguments:
            look = self.looks[id(each)]
            look["members"] = c.as_html({"": c.plain(members) | {t.COPY: "members copied from"}}, each.member)
            argument = m.Argument(None, gap())
            if each.member == t.COPY:
                argument.value = self._copied(each.value, choices)
            elif each.member.isidentifier():
                wanted = members[each.member].type if each.member in members else None
                subject = m.Access(part.target, each.member)
                argument = m.Argument(each.member, self._given(each.value, wanted, choices, subject))
            look["value"] = bool(each.member)
            arguments.append(self.made(each, argument))
        parent = m.Name(name_or_gap(part.parent)) if part.parent else None
        return m.Create(m.Name(name_or_gap(part.target)), tuple(arguments), parent)

    def _copied(self, part: t.Term, choices: c.Choices) -> m.Expression:
        if part.source == t.Source.LITERAL and not part.literal:
            part.source = ""
        node, _ = self.term(part, None, choices)
        self.looks[id(part)]["sources"] = c.as_html({"": c.plain(choices.facts)}, part.source, c.SOURCES)
        return node

    def _call(self, part: t.Step, choices: c.Choices, is_new: bool) -> m.Call:
        signature = dict(choices.callable()).get(part.target)
        parameters = signature.parameters if signature else ()
        if is_new and signature:
            del part.arguments[len(parameters) :]
        part.arguments += [t.Argument() for _ in parameters[len(part.arguments) :]]
        values = []
        for each, wanted in zip_longest(part.arguments, parameters):
            self.looks[id(each)] = {"value": True, "is_required": wanted is not None}
            values.append(self._given(each.value, wanted, choices))
        self.looks[id(part)]["takes_more"] = part.target == t.NEW_ACTION
        callee = _reference(part.name if part.target == t.NEW_ACTION else part.target)
        if isinstance(callee, m.Access):
            return m.Call(callee.member, tuple(values), callee.owner)
        return m.Call(callee.name, tuple(values))


def _settle_callee(part: t.Step, menu: c.Menu) -> None:
    """An action that is not declared shows as a name to type."""
    if part.target and not c.offers(menu, part.target):
        part.target, part.name = t.NEW_ACTION, part.target


def _reference(text: str) -> m.Name | m.Access:
    with suppress(Unfit):
        if isinstance(node := formula_of(text), m.Name | m.Access):
            return node
    return gap(text)


def _comment(line: str) -> str:
    return f"#{line}" if line.startswith("#") else f"# {line}".rstrip()
