"""Writes the values in one rule."""

from functools import reduce
from typing import cast

from msgspec import Struct

from engine.brl import dotnet, operators
from engine.brl.elements import LINK
from engine.brl.enums import enum_stream
from engine.brl.origins import BareValue, DotNetEnum, Selection, Table
from engine.brl.writing.bindings import BindingWriter, Bound, system_class, types_of
from engine.brl.writing.definitions import DefinitionWriter, accessor, literals_of
from engine.brl.writing.markup import Inexpressible, element, literal
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.vocabulary import Vocabulary

# BRL nests each operation in the next, and XML parsers limit nesting.
MOST_OPERATIONS = 100

_CLOCK = {name.upper(): member for member, name in reversed(operators.CLOCK.items())}
_DATE_PARTS = {name.upper() for name in operators.DATE_PARTS}


class Setting(Struct):
    """What the rules of one ruleset share."""

    names: Vocabulary
    bindings: BindingWriter
    definitions: DefinitionWriter
    # Whether the rules came from BRL, so that Text, Number and Round stand for Microsoft's conversions.
    imported: bool
    # Each `Type.Member` that some rule uses without Number around it.
    plain: set[str]


def built_in_link(name: str) -> Element | None:
    uri, identifier = operators.BUILT_IN_LINKS.get(name, (None, None))
    return element(LINK, uri=uri, element=identifier) if uri else None


class ValueWriter:
    def __init__(self, setting: Setting, rule: m.Rule) -> None:
        self.setting = setting
        self._aliases: dict[str, tuple[str, int]] = {}
        for binding in (each for each in rule.bindings if each.name != each.type.name):
            taken = [number for name, number in self._aliases.values() if name == binding.type.name]
            suffix = binding.name.removeprefix(f"{binding.type.name}_")
            kept = int(suffix) if suffix.isdecimal() and len(suffix) < 9 else 0
            number = kept if kept and kept not in taken else max(taken, default=0) + 1
            self._aliases[binding.name] = binding.type.name, number

    def bound(self, name: str) -> Bound:
        return self.setting.bindings.types[self._aliases.get(name, (name, 0))[0]]

    def _ref(self, name: str) -> str:
        return self.setting.bindings.ref(*self._aliases.get(name, (name, 0)))

    def reference(self, name: str, *, labelled: bool = False) -> Element:
        bound = self.bound(name)
        origin = bound.origin
        kind = (
            "xmldocument"
            if isinstance(origin, Selection)
            else "datarow"
            if isinstance(origin, Table)
            else "class"
        )
        link = self.setting.definitions.fact(bound) if labelled and bound.node.phrase else None
        return element("reference", link, element(f"{kind}ref", ref=self._ref(name)))

    def type_of(self, node: m.Expression) -> str | None:
        """Where the expression has a .NET type of its own, for a literal beside it to take."""
        match node:
            case m.Access(owner, name) | m.Call(name, _, str(owner)):
                return types_of(self.bound(owner).member(name))[-1]
            case m.Call(name) if name.upper() in _CLOCK:
                return dotnet.DATETIME
        return None

    def term(self, node: m.Expression, wanted: str | None = None) -> Element:
        if dotnet.spelling(node) is not None:
            return element("constant", literal(node, wanted))
        match node:
            case m.Null():
                return element("constant", element("null", type=wanted or "object"))
            case m.Name(name) if name in self.setting.names.constants:
                return self._constant(self.setting.definitions.constants[name], wanted)
            case m.Name(name) if name not in self.setting.names.values.members:
                return self.reference(name, labelled=True)
            case m.Name(name):
                raise Inexpressible(f"uses the VALUE {name}")
            case m.Access(owner) if isinstance(self.bound(owner).origin, BareValue):
                return self.reference(owner, labelled=True)
            case m.Access() | m.Call(owner=str()):
                return self.member(node)
            case m.Call():
                return self._built_in(node)
            case m.Comparison("IN", text, texts) if self.setting.imported and dotnet.is_truths(texts):
                is_field = isinstance(text, m.Access) and isinstance(self.bound(text.owner).origin, Selection)
                return self.member(cast(m.Access, text), of=dotnet.BOOLEAN) if is_field else self.term(text)
            case m.Negative(operand):
                return element("negate", element("operand", self.term(operand, wanted)))
            case m.Arithmetic():
                return self._arithmetic(node, wanted)
            case m.Aggregate(function):
                raise Inexpressible(f"uses {function} over many facts")
        raise Inexpressible("uses a list or a test as a value")

    def _constant(self, node: m.Const, wanted: str | None) -> Element:
        value = self.setting.names.constants[node.name].value
        if value is None or isinstance(value, tuple):
            return self.term(m.Null() if value is None else m.List(()))
        enum = DotNetEnum.found_in(node.above)
        if enum is None or type(value) is not int or not -(2**63) <= value < 2**64:
            link = self.setting.definitions.constant(node)
            return element("constant", link, literal(literals_of(value)[0], wanted))
        unnamed = node.name == f"{enum.name.rpartition('.')[2]}_{value}".replace("-", "Minus")
        stream, ref = enum_stream(enum.name, enum.assembly, value), self.setting.bindings.class_ref(enum)
        return element(
            "constant",
            None if unnamed else self.setting.definitions.constant(node),
            element("object", text=stream, classref=ref, encoding="base64"),
        )

    def member(self, node: m.Access | m.Call, value: m.Expression | None = None, of: str = "") -> Element:
        """A read or a call; with a `value`, an assignment. `of` overrides an XML field's type."""
        assert node.owner
        bound, ref = self.bound(node.owner), self._ref(node.owner)
        member = bound.member(node.member if isinstance(node, m.Access) else node.name)
        types, assigns = types_of(member), value is not None
        given = node.arguments if isinstance(node, m.Call) else [value] if value else []
        arguments = [element("argument", self.term(*pair)) for pair in zip(given, types, strict=False)]
        checked = bound.type.members.get(member.name) or bound.type.methods[member.name]
        uncached = assigns or checked.side_effects
        match bound.origin:
            case _ if isinstance(member, m.Method):
                made = self._class_member(checked.name, ref, arguments, uncached)
            case Selection() if isinstance(member, m.Member):
                field = element("field", text=bound.path_of(member)), element("fieldalias", text=member.name)
                said = {"xmldocumentref": ref, "type": of or types[0], "sideeffects": uncached}
                made = element("xmldocumentmember", *field, *arguments, text=None, **said)
            case Table() if isinstance(member, m.Member):
                said = {"datarowref": ref, "column": bound.path_of(member), "type": types[0]}
                made = element("datarowmember", *arguments, text=None, sideeffects=uncached, **said)
            case BareValue():
                raise Inexpressible(f"changes {node.owner}, which is a bare value")
            case _:
                called = accessor(member, bound.path_of(member), assigns=assigns)
                made = self._class_member(called, ref, arguments, uncached)
        worded = member.setting if assigns and isinstance(member, m.Member) else member.phrase
        link = self.setting.definitions.member(bound, member, assigns=assigns) if worded else None
        return element("function", link, made)

    @staticmethod
    def _class_member(name: str, ref: str, arguments: list[Element], uncached: bool) -> Element:
        return element(
            "classmember", element("classref", ref=ref), *arguments, member=name, sideeffects=uncached
        )

    def _built_in(self, node: m.Call) -> Element:
        name, setting = node.name.upper(), self.setting
        match name, node.arguments:
            case _ if node.name in setting.names.functions:
                raise Inexpressible(f"calls the FUNCTION {node.name}")
            case "NUMBER", [m.Access(owner, member) as read] if (
                isinstance(self.bound(owner).origin, Selection) and f"{owner}.{member}" in setting.plain
            ):
                return self.member(read, of=dotnet.DECIMAL)
            case "TEXT" | "NUMBER" | "ROUND", [converted] if setting.imported:
                return self.term(converted)
            case "POWER", [left, right]:
                return self._operation("power", self.term(left), self.term(right))
            case _, [moment] if name in _DATE_PARTS:
                return element(name.lower(), element("time", self.term(moment, dotnet.DATETIME)))
            case _, [] if name in _CLOCK:
                ref = setting.bindings.class_ref(system_class(dotnet.DATETIME))
                return element("function", self._class_member(_CLOCK[name], ref, [], True))
        raise Inexpressible(f"uses {node.name}, which Microsoft's engine lacks")

    def _arithmetic(self, node: m.Arithmetic, wanted: str | None) -> Element:
        operands, signs = list(node.operands), list(node.operators)
        if len(signs) > MOST_OPERATIONS:
            raise Inexpressible(f"has more than {MOST_OPERATIONS} operations in a row")
        own = reduce(dotnet.wider, map(self.type_of, operands))
        # A text here is joined, even where a date is wanted.
        wanted = next((of for of in (wanted, own) if of in dotnet.NUMBERS), None)
        match operands, signs:
            case [m.Call(name, [moment]), m.Number("7"), *_], ["MOD", *_] if name.upper() == "WEEKDAY":
                made = element("dayofweek", element("time", self.term(moment, dotnet.DATETIME)))
                del operands[0], signs[0]
            case _:
                made = self.term(operands[0], wanted)
        for sign, operand in zip(signs, operands[1:], strict=True):
            made = self._operation(operators.ARITHMETIC[sign][0], made, self.term(operand, wanted))
        return made

    @staticmethod
    def _operation(name: str, left: Element, right: Element) -> Element:
        sides = element("lhs", left), element("rhs", right)
        return element("arithmetic", built_in_link(name), *sides, operator=name)
