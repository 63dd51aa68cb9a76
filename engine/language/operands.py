"""The base of the expression checker: resolves names, and words the complaint when a type does not fit."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from engine.language import model as m
from engine.language import program as p
from engine.language import words
from engine.language.conversions import NUMBERS, NotADate, convert, described, unify
from engine.language.names import Names
from engine.language.printer import print_expression, quote
from engine.language.problems import Refusal, Report, already_reported, refuse
from engine.language.scope import Scope
from engine.language.types import FactType, Member, Scalar, Type
from engine.wording import shorten


def shown(node: m.Expression) -> str:
    return shorten(print_expression(node))


class OperandChecker(ABC):
    def __init__(self, names: Names, source: str, report: Report) -> None:
        self.names = names
        self.source = source
        self.report = report
        self.scope = Scope()
        self.values = p.Variable(0, names.values, "")
        self.mentioned: set[p.Variable] = set()

    @abstractmethod
    def expression(self, node: m.Expression) -> p.Expression: ...

    def text(self, node: m.Expression) -> str:
        """As the author wrote it, where that is one line."""
        written = self.source[node.start : node.end]
        return written if written and "\n" not in written else print_expression(node)

    def each(self, nodes: Sequence[m.Expression]) -> list[p.Expression]:
        return [self.expression(node) for node in nodes]

    def fact(self, name: str, start: int) -> p.Variable:
        variable = self.scope.names.get(name)
        if variable is None:
            if name in self.names.values.members or name in self.names.constants:
                raise Refusal(f"{name} is a single value, not a fact.", start, start + len(name))
            if name in self.names.types:
                raise Refusal(f"{name} is a fact, and only a rule can read one.", start, start + len(name))
            message = f"No fact type or alias is called {name}."
            raise self.names.unknown(
                message, name, start, self.scope.names, self.names.types, code="unknown-type"
            )
        self.mentioned.add(variable)
        return variable

    def member(self, owner: FactType, name: str, start: int) -> Member:
        if found := owner.members.get(name):
            return found
        if name in owner.methods:
            raise Refusal(f"{name} is a method: write {name}(…).", start, start + len(name))
        raise self.missing(owner, "member", name, start)

    def missing(self, owner: FactType, kind: str, name: str, start: int) -> Refusal:
        if any(f"{each}.{lost}" in self.names.spoilt for each in owner.lineage for lost in (name, "*")):
            return already_reported()
        known = owner.members if kind == "member" else owner.methods
        return self.names.speller.unknown(
            f"{owner} has no {kind} {name}.", name, start, known, f"unknown-{kind}"
        )

    def access(self, node: m.Access) -> p.Read:
        variable = self.fact(node.owner, node.start)
        return p.Read(variable, self.member(variable.type, node.member, node.end - len(node.member)))

    def name(self, node: m.Name) -> p.Variable | p.Read | p.Constant:
        name, names = node.name, self.names
        if name in self.scope.names or name in names.types:
            return self.fact(name, node.start)
        if member := names.values.members.get(name):
            return p.Read(self.values, member)
        if name in names.ranges:
            raise refuse(node, f"{name} is a range, so it can only stand after IN.", code="type")
        if constant := names.constants.get(name):
            return constant
        message = f"Nothing is called {name}."
        owners = (*(each.name for each in self.scope.names.values() if name in each.type.members),)
        owner = next(
            iter(owners or (each.name for each in names.types.values() if name in each.members)), None
        )
        if name in names.functions or name.upper() in ("TODAY", "NOW"):
            raise refuse(node, f"{name} is a function: write {name}().", f"{name}()")
        if owner and name not in names.spoilt:
            raise refuse(node, f"{message} Did you mean {owner}.{name}?", f"{owner}.{name}")
        known = (
            self.scope.names,
            names.values.members,
            names.constants,
            names.types,
            ("true", "false", "null"),
        )
        refusal = names.unknown(message, name, node.start, *known, code="unknown-name")
        if refusal.code == "unknown-name" and not refusal.suggestion:
            refusal.message += f" If it is a text, write {quote(name)}."
            refusal.suggestion = quote(name)
        raise refusal

    def typed(self, node: m.Expression, wanted: Type, needer: str) -> p.Expression:
        """`needer` starts the sentence "… needs a decimal"."""
        value = self.expression(node)
        return value if value.type is wanted else self.converted(node, value, wanted, needer)

    def converted(self, node: m.Expression, value: p.Expression, wanted: Type, needer: str) -> p.Expression:
        try:
            if result := convert(value, wanted):
                return result
        except NotADate as error:
            raise _not_a_date(node, error) from None
        raise self.misfit(node, value, described(wanted), needer, _cure(node, value.type, wanted))

    def misfit(
        self, node: m.Expression, value: p.Expression, wanted: str, needer: str, cure: str | None = None
    ) -> Refusal:
        message = f"{needer} needs {wanted}, but {shown(node)} is {described(value.type)}."
        return refuse(node, f"{message} Write {shorten(cure)}." if cure else message, cure, "type")

    def alike(
        self,
        whole: m.Expression,
        nodes: Sequence[m.Expression],
        values: Sequence[p.Expression],
        start: Type = Scalar.NULL,
    ) -> tuple[list[p.Expression], Type]:
        """The values of the nodes, as one type."""
        try:
            if unified := unify(values, start):
                return unified
            first = next(index for index, value in enumerate(values) if value.type is not Scalar.NULL)
            clashes = (index for index, value in enumerate(values) if not unify([values[first], value]))
            other = next(clashes, len(values) - 1)
        except NotADate as error:
            literals = (
                each for each in m.walk(whole) if isinstance(each, m.Text) and each.value == error.args[0]
            )
            raise _not_a_date(next(literals, whole), error) from None
        one, two = ((nodes[index], values[index].type) for index in (first, other))
        message = f"{shown(one[0])} is {described(one[1])} and {shown(two[0])} is {described(two[1])}"
        cure = _cure(two[0], two[1], one[1]) if isinstance(two[0], m.Text | m.Number) else None
        raise refuse(two[0], f"{message}, so they do not go together.", cure, "type")


def _not_a_date(node: m.Expression, error: NotADate) -> Refusal:
    message = f'{shorten(quote(error.args[0]))} is not a date. Write year, month and day, as in "2030-12-31".'
    return refuse(node, message, code="type")


def _cure(node: m.Expression, actual: Type, wanted: Type) -> str | None:
    text = print_expression(node)
    match node:
        case m.Number() if wanted is Scalar.TEXT:
            return quote(text)
        case m.Text(value) if wanted in NUMBERS and value.isascii() and value.replace(".", "", 1).isdigit():
            return value.removesuffix(".")
        case m.Text(value) if wanted is Scalar.BOOLEAN and value.upper() in ("TRUE", "FALSE"):
            return value.lower()
    if actual is Scalar.DECIMAL and wanted is Scalar.INTEGER:
        return f"Round({text})"
    if actual is Scalar.DATETIME and wanted is Scalar.DATE:
        return f"Date({text})"
    if wanted is Scalar.TEXT and actual in words.TYPE_WORDS:
        return f"Text({text})"
    return None
