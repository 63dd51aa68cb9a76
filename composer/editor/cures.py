"""What one click can do about a problem."""

from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass

from composer.editor.choices import Choices
from engine.errors import Problem
from engine.language import model as m
from engine.language.bindings import all_bindings
from engine.language.names import Names
from engine.language.printer import print_declaration, quote
from engine.language.types import FactType, ListOf, Scalar, Type
from engine.wording import shorten


@dataclass(frozen=True)
class Cure:
    """Puts `text` between two offsets, or if it `declares`, adds it to the draft or to the type `owner`."""

    label: str
    text: str
    start: int = 0
    end: int = 0
    declares: bool = False
    owner: str = ""

    def moved(self, distance: int) -> Cure:
        return replace(self, start=self.start + distance, end=self.end + distance)


def cures_for(
    problem: Problem, start: int, node: m.Declaration, names: Names, peer: m.Declaration | None
) -> Iterator[Cure]:
    """`start` is the problem's offset in the node's source, and `peer` another rule of its group."""
    end = start + problem.length
    if problem.suggestion and not (problem.code == "unknown-name" and _assignment_to(node, start)):
        yield Cure(f"Change to {shorten(problem.suggestion)}", problem.suggestion, start, end)
    if not isinstance(node, m.Rule):
        return
    bound = [binding.type.name for binding in all_bindings(node, names.types)]
    match problem.code:
        case "duplicate":
            name = quote(f"{node.name} (2)")
            yield Cure(f"Call it {shorten(name)}", name, start, end)
        case "lopsided-or":
            wanted = (problem.suggestion or "").removeprefix("EXISTS(").partition(" ")[0]
            yield _listing(node, [wanted], f"Require a fact of type {wanted}")
        case "group" if isinstance(peer, m.Rule):
            expected = [binding.type.name for binding in all_bindings(peer, names.types)]
            missing = [name for name in dict.fromkeys(expected) if name not in bound]
            if sorted(bound + missing) == sorted(expected):
                yield _listing(node, missing, f"Apply it to each {' and '.join(missing)}")
        case "unknown-action" | "unknown-member" | "unknown-name":
            yield from _declarations(node, start, names)


def _listing(rule: m.Rule, types: list[str], label: str) -> Cure:
    listed = replace(rule, bindings=(*rule.bindings, *(m.Binding(m.Name(name)) for name in types)))
    return Cure(label, print_declaration(listed), 0, len(rule.source))


def _assignment_to(node: m.Declaration, offset: int) -> m.Assign | m.Append | None:
    assignments = (each for each in getattr(node, "actions", ()) if isinstance(each, m.Assign | m.Append))
    return next((each for each in assignments if each.target.start <= offset < each.target.end), None)


def _declarations(rule: m.Rule, offset: int, names: Names) -> Iterator[Cure]:
    """What a rule calls or assigns can be declared, with the types of what it is given."""
    aliases = {
        each.name: names.types[each.type.name] for each in rule.bindings if each.type.name in names.types
    }
    choices = Choices(names, aliases)
    for action in rule.actions:
        if isinstance(action, m.Call) and action.start == offset and not action.owner:
            kinds = [choices.type_of(argument) for argument in action.arguments]
            if all(map(_can_be_written, kinds)):
                signature = f"{action.name}({', '.join(map(str, kinds))})"
                yield Cure(f"Declare the action {signature}", f"ACTION {signature}", declares=True)
    assignment = _assignment_to(rule, offset)
    kind = choices.type_of(assignment.value) if assignment else None
    if not assignment or not _can_be_written(kind) or isinstance(kind, FactType):
        return
    # The first number that is written is seldom the only one.
    word = "decimal" if kind is Scalar.INTEGER else str(kind)
    word = f"list of {word}" if isinstance(assignment, m.Append) else word
    match assignment.target:
        case m.Name(name):
            yield Cure(f"Declare the value {name}", f"VALUE {name}: {word}", declares=True)
        case m.Access(owner, member) if owner in choices.facts:
            holder = choices.facts[owner].name
            yield Cure(f"Add {member} to {holder}", f"{member}: {word}", declares=True, owner=holder)


def _can_be_written(kind: Type | None) -> bool:
    return kind not in (None, Scalar.NULL, ListOf(Scalar.NULL))
