"""XML documents in working memory: which elements are facts, and new ones."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from engine.errors import InputError
from engine.executor.memory import Fact, at, missing
from engine.executor.state import State
from engine.facts.convert import Converter, Unfit, converter, shown
from engine.facts.xml import Document, Expendable, XmlMember, XmlSelector, copy_document, place
from engine.facts.xml_names import SpellingCheck, member_names, names_in, xpath_parts
from engine.facts.xml_paths import Element
from engine.language.paths import nested_searches
from engine.language.program import Program
from engine.language.types import FactType, Kind, Member

if TYPE_CHECKING:
    from engine.translator.machine import Machine

# Nothing can interrupt an XPath.
MAX_ELEMENTS_SEARCHED_TWICE = 30_000
_MOST_CHILDREN = 100
_MOST_SHAPES = 256
_ABSENT = -1


class XmlField:
    def __init__(self, member: Member, program: Program, owner: FactType, *, required: bool) -> None:
        self.member = member
        self.required = required
        self.xml = XmlMember(member, program.namespaces, member_names(owner), first=program.first_of_repeats)

    def read(self, data: Element) -> object:
        try:
            value = self.xml.read(data)
        except Unfit as cause:
            raise at(self.member.name, cause) from None
        return self.member.default if value is None else value

    def write(self, data: Element, value: object) -> None:
        try:
            self.xml.write(data, value)
        except Unfit as cause:
            raise at(self.member.name, cause) from None

    def append(self, data: Element, item: object) -> None:
        try:
            self.xml.append(data, item)
        except Unfit as cause:
            raise at(self.member.name, cause) from None


class XmlRow:
    """Reads all of a type's members. Elements whose children have the same names are searched only once."""

    def __init__(self, fields: Sequence[Any], *, given: bool) -> None:
        self._fields: Sequence[XmlField] = fields
        self._given = given
        self._plans: dict[tuple[object, ...], list[tuple[int | str | None, XmlField, Converter]]] = {}

    def read(self, element: Element) -> list[object]:
        children = element[: _MOST_CHILDREN + 1]
        shape = tuple([child.tag for child in children])
        if (plan := self._plans.get(shape)) is None:
            plan = self._plan(element, children, shape)
        values: list[object] = []
        for where, field, convert in plan:
            if where == _ABSENT:
                value = field.member.default
            else:
                if isinstance(where, int):
                    text = None if len(child := children[where]) else child.text
                else:
                    text = None if where is None else element.get(where)
                try:
                    value = convert(text) if text else None
                except Unfit:
                    value = None
                # Whatever is out of the ordinary, a mistake too, takes the long way.
                if value is None:
                    value = field.read(element)
            if value is None and field.required and self._given:
                raise missing(field.member)
            values.append(value)
        return values

    def _plan(self, element: Element, children: list[Element], shape: tuple[object, ...]) -> Any:
        plan = []
        for field in self._fields:
            where: int | str | None = field.xml.own_attribute
            found = field.xml.own_children(element) if len(children) <= _MOST_CHILDREN else None
            if found is not None and len(found) < 2:
                where = children.index(found[0]) if found else _ABSENT
            plan.append((where, field, converter(field.member.type)))
        if len(self._plans) < _MOST_SHAPES:
            self._plans[shape] = plan
        return plan


class XmlIntake:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        types = [each for each in machine.program.types.values() if each.kind is Kind.XML]
        siblings = cache(lambda parent: names_in(each for each in types if each.parent is parent))
        namespaces = machine.program.namespaces
        self._selectors = {each: XmlSelector(each, namespaces, siblings(each.parent)) for each in types}
        self._check_spelling = SpellingCheck(machine.program)
        paths = [str(part.path) for part in xpath_parts(machine.program)]
        self._quadratic = next((path for path in paths if nested_searches(path) > 1), None)
        self._top = [each for each in types if each.parent is None]

    def take(self, s: State, source: Document | Element) -> None:
        document = source if type(source) is Expendable else copy_document(source)
        root = document.getroot()
        self._check_spelling(root)
        if self._quadratic and sum(1 for _ in root.iter("*")) > MAX_ELEMENTS_SEARCHED_TWICE:
            raise InputError(
                f"The XPath {shown(self._quadratic)} searches the whole document inside another search, so a "
                f"document may have {MAX_ELEMENTS_SEARCHED_TWICE:,} elements. Compare facts in a rule."
            )
        if not self._load(s, root, self._top, None):
            known = ", ".join(f"{each.name} at {each.path or '/' + each.name}" for each in self._top)
            raise InputError(
                f"No fact type selects anything in the document whose root is <{root.tag!s}>. "
                + (f"The XML types are: {known}." if known else "The ruleset declares no XML type.")
            )
        s.documents.append(document)

    def _load(self, s: State, context: Element, types: list[FactType], parent: Fact | None) -> bool:
        selected = {each: self._selectors[each].select(context) for each in types}
        for fact_type, elements in selected.items():
            # An element that a subtype selects too is one fact, of the subtype.
            subtypes = [other for other in types if other is not fact_type and fact_type in other.lineage]
            claimed = {element for other in subtypes for element in selected[other]}
            make = self._machine.maker((fact_type,), given=True)
            for position, element in enumerate(elements, 1):
                if element in claimed:
                    continue
                try:
                    fact = make(s, element, parent, position)
                except Unfit as cause:
                    raise InputError(str(at(f"{fact_type.name} at {place(element)}", cause))) from None
                if fact.layout.nested:
                    self._load(s, element, fact.layout.nested, fact)
        return any(selected.values())

    def constructor(self, fact_type: FactType, names: tuple[str, ...]) -> Callable[..., None]:
        selector, machine = self._selectors[fact_type], self._machine
        fields = machine.layout([fact_type], Kind.XML).fields.values()
        make = machine.maker((fact_type,), given=False)

        def create(s: State, parent: Fact | None, *values: object) -> None:
            element = selector.create(parent.data if parent else None)
            given = dict(zip(names, values, strict=True))
            for field in fields:
                value = given.get(field.member.name)
                if (value := field.member.default if value is None else value) is not None:
                    field.write(element, value)
            position = None
            if parent is None:
                s.documents.append(element.getroottree())
            elif machine.network.effects.asks_position:
                position = len(selector.select(parent.data))
            make(s, element, parent, position)

        return create
