"""Reads the values in one rule: constants, members, facts and arithmetic."""

from collections.abc import Container
from functools import reduce

from msgspec import Struct

from engine.brl import dotnet, operators
from engine.brl.elements import NotUnderstood, children, content, flag, parts, tag, text_of
from engine.brl.enums import enum_number
from engine.brl.origins import BARE_MEMBER, BareValue, DotNetClass, DotNetEnum
from engine.brl.reading.bindings import Bindings
from engine.brl.reading.catalogue import Catalogue, FactType
from engine.brl.reading.definitions import Definition, Glossary
from engine.brl.reading.members import Member, Method, Slot
from engine.brl.reading.sources import whole_fact
from engine.brl.reading.terms import Term
from engine.facts.xml_paths import Element
from engine.language import model as m
from engine.language.choices import literal_for

MEMBERS = ("xmldocumentmember", "classmember", "datarowmember")

_ARITHMETIC = operators.by_name(operators.ARITHMETIC)
_DATE_PARTS = {name.lower(): name for name in operators.DATE_PARTS}
# Each only says what role its one child has. Those that no real file shows are in docs/microsoft.md.
_WRAPPERS = (
    *("function", "constant", "reference", "argument", "lhs", "rhs", "operand", "value", "object", "type"),
    *("time", "time1", "time2", "time3", "testvalue", "rangelow", "rangehigh", "input", "pattern"),
    *("fact", "facts", "node", "field"),
)


class Setting(Struct):
    """What the rules of one ruleset share."""

    catalogue: Catalogue
    bindings: Bindings
    glossary: Glossary
    # The names of public fields.
    fields: Container[str | None]


class Use(Struct):
    """A member element, resolved."""

    owner: str
    fact_type: FactType
    member: Member | Method
    arguments: list[Term]
    # As this use gives it.
    type: str | None


def operation(element: Element) -> str:
    return operators.plain(element.get("operator") or tag(element))


class ValueReader:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.testing = True
        # The type of each name that the rule uses for a fact.
        self.facts: dict[str, FactType] = {}
        # Those that it only compares with null.
        self.needed: list[str] = []

    def unwrapped(self, element: Element) -> tuple[Element, Definition | None]:
        label = self.setting.glossary.label_of(element)
        while tag(element) in _WRAPPERS and len(inner := parts(element)) == 1:
            element = inner[0]
            label = self.setting.glossary.label_of(element) or label
        return element, label

    def operands(self, element: Element, count: int) -> list[Term]:
        found = parts(element)
        if len(found) != count:
            raise NotUnderstood(f"<{tag(element)}> has {len(found)} parts where {count} were expected")
        return list(map(self.term, found))

    def term(self, wrapped: Element) -> Term:
        element, label = self.unwrapped(wrapped)
        name = tag(element)
        if name in MEMBERS:
            return self._of_dotnet(element) or self._read(element, label)
        if name.endswith("ref"):
            return self._fact(element, label)
        if of := dotnet.type_named(name):
            return self._constant(dotnet.literal(content(element), of), of, label)
        if name == "null":
            return Term(m.Null())
        if name == "object" and element.get("classref"):
            return self._enum(element, label)
        return self._calculation(element)

    def _constant(self, value: m.Expression, of: str, label: Definition | None) -> Term:
        if label is None or tag(label.body) != "literaldefinition":
            return Term(value, of)
        wish = m.Const(label.name, value, phrase=label.phrase)
        return Term(m.Name(self.setting.catalogue.constant(wish).name), of)

    def _enum(self, element: Element, label: Definition | None) -> Term:
        """The stream holds no member's name, so the constant is named for its type and number."""
        number, source = (
            enum_number(content(element)),
            self.setting.bindings.source(element.get("classref", "")),
        )
        if not isinstance(source.origin, DotNetClass):
            return Term(literal_for(number), dotnet.INT)
        named = label and tag(label.body) == "literaldefinition" and label.name
        wish = m.Const(
            named or f"{source.names[0]}_{number}".replace("-", "Minus"),
            literal_for(number),
            above=(str(DotNetEnum(source.origin.name, source.origin.assembly)),),
        )
        return Term(m.Name(self.setting.catalogue.constant(wish).name), dotnet.INT)

    def named(self, ref: str, *, whole: bool) -> tuple[str, FactType]:
        bindings = self.setting.bindings
        source = bindings.source(ref)
        fact_type = bindings.type_of(ref, whole_fact(source) if whole else source)
        name = bindings.name(ref, fact_type)
        self.facts[name] = fact_type
        return name, fact_type

    def _fact(self, element: Element, label: Definition | None) -> Term:
        name, fact_type = self.named(element.get("ref", ""), whole=True)
        fact_type.phrase = fact_type.phrase or (label.phrase if label else "")
        if not isinstance(origin := fact_type.source.origin, BareValue):
            return Term(m.Name(name), fact=fact_type)
        member = fact_type.member(BARE_MEMBER)
        member.tested |= self.testing
        return Term(m.Access(name, member.name), origin.type, member=member)

    def use(self, element: Element, label: Definition | None) -> Use:
        owner, fact_type = self.named(_ref_in(element), whole=False)
        arguments = list(map(self.term, children(element, "argument")))
        stated = dotnet.type_named(element.get("type", "")) or (label.type if label else None)
        member: Member | Method
        match tag(element), fact_type.kind:
            case "xmldocumentmember", "XML" if len(arguments) < 2:
                field, alias = text_of(element, "field"), text_of(element, "fieldalias")
                member = fact_type.xml_member(field or ".", alias, label.name if label else "")
            case "datarowmember", None if len(arguments) < 2 and (column := element.get("column")):
                member = fact_type.member(column, column)
            case "classmember", "CLASS" if name := element.get("member"):
                slots = [each.as_argument for each in arguments]
                member = fact_type.class_member(name, slots, name in self.setting.fields)
            case _:
                raise NotUnderstood(f"<{tag(element)}> does not fit its binding, or has too many arguments")
        if isinstance(member, Member):
            member.valued += 1
        if label:
            label.word(member, assigns=bool(arguments))
        return Use(owner, fact_type, member, arguments, stated)

    def call(self, use: Use, method: Method) -> m.Call:
        pairs = zip(use.arguments, method.parameters, strict=True)
        return m.Call(method.name, tuple([term.handed_on(slot.type) for term, slot in pairs]), use.owner)

    def _read(self, element: Element, label: Definition | None) -> Term:
        use = self.use(element, label)
        member = use.member
        member.uncached.add(flag(element, "sideeffects", use.fact_type.kind == "CLASS"))
        if isinstance(member, Method):
            result = member.result = member.result or Slot()
            result.state(use.type)
            return Term(self.call(use, member), result.type, result)
        if use.arguments:
            raise NotUnderstood(f"The assignment to {member.name} is used as a value")
        member.tested |= self.testing
        member.slot.state(use.type)
        term = Term(m.Access(use.owner, member.name), member.slot.type, member.slot, member)
        if term.type == dotnet.STRING and use.type in (*dotnet.NUMBERS, dotnet.BOOLEAN):
            # Other rules take the same node as a text.
            of = dotnet.DECIMAL if use.type in dotnet.NUMBERS else use.type
            return Term(term.converted(of), of)
        return term

    def _of_dotnet(self, element: Element) -> Term | None:
        """The few static members of .NET's own classes that the language has too."""
        primitive, name = self.setting.bindings.source(_ref_in(element)).primitive, element.get("member", "")
        if primitive == dotnet.DATETIME and name in operators.CLOCK:
            return Term(m.Call(operators.CLOCK[name], ()), dotnet.DATETIME)
        if primitive == dotnet.STRING and name == "Concat" and len(parts(element)) > 1:
            texts = [self.term(each).converted(dotnet.STRING) for each in children(element, "argument")]
            return Term(reduce(lambda left, right: _applied("+", left, right), texts), dotnet.STRING)
        return None

    def _calculation(self, element: Element) -> Term:
        name = operation(element)
        if name in _ARITHMETIC:
            return _arithmetic(_ARITHMETIC[name], *self.operands(element, 2))
        if name == "power":
            return Term(m.Call("Power", tuple(map(_number, self.operands(element, 2)))), "double")
        if name == "negate":
            (operand,) = self.operands(element, 1)
            return Term(m.Negative(_number(operand)), _number_type(operand))
        if name in _DATE_PARTS or name == "dayofweek":
            moment = self.operands(element, 1)[0].converted(dotnet.DATETIME)
            part = m.Call(_DATE_PARTS.get(name, "Weekday"), (moment,))
            # .NET counts from Sunday as 0.
            return Term(part if name in _DATE_PARTS else _applied("MOD", part, m.Number("7")), dotnet.INT)
        operator = f' operator="{element.get("operator")}"' if element.get("operator") else ""
        raise NotUnderstood(f"<{tag(element)}{operator}> has no counterpart here")


def _ref_in(element: Element) -> str:
    own = (value for name, value in element.items() if str(name).endswith("ref"))
    inner = (each.get("ref", "") for each in parts(element) if tag(each).endswith("ref"))
    if ref := next(own, None) or next(inner, None):
        return ref
    raise NotUnderstood(f"“{element.get('member', '')}” is a member of something that is not a fact")


def _number(term: Term) -> m.Expression:
    return term.converted(dotnet.DECIMAL)


def _number_type(term: Term) -> str:
    """The language takes 5 for an integer, whatever tag it had."""
    if term.spelling and term.spelling.lstrip("-").isdigit():
        return dotnet.INT
    return term.type if term.type in dotnet.NUMBERS else dotnet.DECIMAL


def _arithmetic(operator: m.ArithmeticOperator, left: Term, right: Term) -> Term:
    if operator == "+" and dotnet.STRING in (left.type, right.type):
        for term in (left, right):
            term.hint(None if term.type else dotnet.STRING)
        return Term(_applied("+", left.node, right.node), dotnet.STRING)
    node = _applied(operator, _number(left), _number(right))
    of = dotnet.wider(_number_type(left), _number_type(right))
    return Term(node, dotnet.DECIMAL if operator == "/" and of in dotnet.WHOLE else of)


def _applied(operator: m.ArithmeticOperator, left: m.Expression, right: m.Expression) -> m.Arithmetic:
    if isinstance(left, m.Arithmetic) and (left.operators[0] in "+-") == (operator in "+-"):
        return m.Arithmetic((*left.operands, right), (*left.operators, operator))
    return m.Arithmetic((left, right), (operator,))
