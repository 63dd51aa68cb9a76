"""What each picker offers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString

from composer.editor import tree as t
from composer.editor.reading import IS_FALSE, IS_TRUE
from composer.explorer.literals import typed_form
from composer.phrases import phrase_of
from composer.sentences import COMPARISONS
from engine.language import model as m
from engine.language import types
from engine.language.bindings import Mentions
from engine.language.choices import literal_for
from engine.language.conversions import MOMENTS, NUMBERS, ORDERED
from engine.language.expressions import ExpressionChecker
from engine.language.names import Names
from engine.language.printer import print_expression
from engine.language.problems import Report
from engine.language.types import FactType, ListOf, Scalar, Signature, Type, ancestry

# By value, the label.
type Options = dict[str, str]
# By heading; the one without a heading comes first.
type Menu = dict[str, Options]

MOST_OF_A_SET = 500
MODES = {"all": "all", "any": "any", "none": "none", "not all": "not all"}
QUANTIFIERS = {"some": "there is some", "no": "there is no", "every": "for every"}
SIGNS = {"+": "+", "-": "\N{MINUS SIGN}", "*": "\N{MULTIPLICATION SIGN}", "/": "÷", "MOD": "mod"}
VERBS = {
    "Set": "Set",
    "Append": "Add to list",
    "Create": "Assert a new",
    "Call": "Call",
    "Update": "Update",
    "Assert": "Assert again",
    "Retract": "Retract",
    "RetractByType": "Retract every",
    "Clear": "Retract all facts",
    "Halt": "End the run",
}
SOURCES: Options = {
    t.Source.LITERAL: "A value",
    t.Source.CALCULATION: "A calculation",
    t.Source.FORMULA: "A formula",
    t.Source.COUNT: "the number of",
    t.Source.SUM: "the sum of",
    t.Source.AVG: "the average of",
    t.Source.MIN: "the lowest",
    t.Source.MAX: "the highest",
    "Today()": "today",
    "Now()": "now",
    "null": "nothing",
}
OPERATORS = COMPARISONS | {IS_TRUE: IS_TRUE, IS_FALSE: IS_FALSE}
_FOR_MOMENTS = {"<": "is before", "<=": "is on or before", ">": "is after", ">=": "is on or after"}
_EQUAL, _NULL, _IN = ("=", "!="), ("IS NULL", "IS NOT NULL"), ("IN", "NOT IN")
_ORDER = (*_FOR_MOMENTS, "BETWEEN", "NOT BETWEEN")
_IN_TEXT = tuple(
    f"{no}{word}" for word in ("CONTAINS", "STARTS WITH", "ENDS WITH", "MATCHES") for no in ("", "NOT ")
)


def operators_for(kind: Type | None) -> Options:
    """The first is the usual one."""
    names: Iterable[str] = OPERATORS
    if isinstance(kind, FactType):
        names = _EQUAL
    elif isinstance(kind, ListOf):
        names = *_IN_TEXT[:2], *_EQUAL, *_NULL
    elif kind is Scalar.BOOLEAN:
        names = IS_TRUE, IS_FALSE, *_EQUAL, *_NULL
    elif kind in ORDERED:
        names = *_EQUAL, *(_IN_TEXT if kind is Scalar.TEXT else _ORDER), *_IN, *_NULL
    labels = OPERATORS | _FOR_MOMENTS if kind in MOMENTS else OPERATORS
    return {name: labels[name] for name in names}


def as_html(menu: Menu, chosen: str, labels: Options | None = None) -> SafeString:
    """What is chosen is always among the options, so a rule shows as it was written."""
    if not offers(menu, chosen):
        menu = menu | {"": {chosen: (labels or {}).get(chosen, chosen or "Choose…")} | menu.get("", {})}
    html = []
    for heading, options in sorted(menu.items(), key=lambda section: section[0] != ""):
        listed = "".join(
            f'<option value="{escape(value)}"{" selected" * (value == chosen)}>{escape(label)}</option>'
            for value, label in options.items()
        )
        html.append(
            f'<optgroup label="{escape(heading)}">{listed}</optgroup>' if heading and listed else listed
        )
    return SafeString("".join(html))


def offers(menu: Menu, value: str) -> bool:
    return any(value in options for options in menu.values())


def plain(names: Iterable[str]) -> Options:
    return {name: name for name in names}


def _value_set(allowed: types.Choices | None) -> Menu:
    if allowed is None or allowed.is_range:
        return {}
    shown = (literal_for(each) for each in allowed.values[:MOST_OF_A_SET])
    return {f"One of {allowed.name}": {print_expression(node): typed_form(node) for node in shown}}


def _suits(kind: Type, wanted: Type | None) -> bool:
    if isinstance(kind, ListOf) and isinstance(wanted, ListOf):
        return _suits(kind.item, wanted.item) or (kind.item is Scalar.TEXT and wanted.item in MOMENTS)
    if isinstance(kind, FactType) and isinstance(wanted, FactType):
        return not kind.lineage.isdisjoint(wanted.lineage)
    return wanted in (None, kind) or any(kind in family and wanted in family for family in (NUMBERS, MOMENTS))


@dataclass(frozen=True)
class Choices:
    """At one place in a rule. `aliases` are the facts in scope there, innermost first."""

    names: Names
    aliases: dict[str, FactType]

    def within(self, *ranges: t.Range) -> Choices:
        types = self.names.types
        inner = {each.alias.strip() or each.type: types[each.type] for each in ranges if each.type in types}
        return Choices(self.names, inner | self.aliases | inner)

    @property
    def facts(self) -> dict[str, FactType]:
        return self.aliases | self.names.types | self.aliases

    def type_of(self, node: m.Expression) -> Type | None:
        """None where it has a mistake."""
        report = Report()
        checker = ExpressionChecker(self.names, "", report)
        named = [binding.name for binding in Mentions(m.Rule("", node, ()), self.facts).bindings()]
        for name in named:
            checker.scope.add(name, self.facts[name])
        with report:
            return checker.expression(node).type
        return None

    def worded(self, references: Iterable[str]) -> Options:
        """Each under its phrase, where it has one."""
        return {each: phrase_of(each, self.names, self.aliases) or each for each in references}

    def allowed(self, subject: m.Expression | None) -> types.Choices | None:
        """The value set or the range of a member or a VALUE."""
        match subject:
            case m.Access(owner, name) if owner in self.facts:
                member = self.facts[owner].members.get(name)
            case m.Name(name):
                member = self.names.values.members.get(name)
            case _:
                member = None
        return member.choices if member else None

    def members(self, fits: Callable[[Type], bool] = lambda kind: True) -> Menu:
        menu = {
            name: self.worded(f"{name}.{each.name}" for each in kind.members.values() if fits(each.type))
            for name, kind in self.facts.items()
        }
        return menu | {
            "Single values": self.worded(
                n for n, each in self.names.values.members.items() if fits(each.type)
            )
        }

    def terms(self, wanted: Type | None, *, assigned: bool, allowed: types.Choices | None = None) -> Menu:
        def fits(kind: Type) -> bool:
            return _suits(kind, wanted)

        def labelled(*sources: str, when: bool) -> Options:
            return {source: SOURCES[source] for source in sources if when}

        boolean, number = wanted is Scalar.BOOLEAN, fits(Scalar.DECIMAL)
        return {
            "": plain(["true", "false"] if boolean else [])
            | labelled(t.Source.LITERAL, when=not boolean and not isinstance(wanted, FactType))
            | labelled(t.Source.CALCULATION, when=number or fits(Scalar.TEXT))
            | labelled(t.Source.FORMULA, when=True)
            | labelled("null", when=assigned),
            **({} if isinstance(wanted, ListOf) else _value_set(allowed)),
            **self.members(fits),
            "Named constants": self.worded(
                name for name, each in self.names.constants.items() if fits(each.type)
            ),
            "The clock": labelled("Today()", "Now()", when=fits(Scalar.DATE)),
            "Over many facts": labelled(t.Source.COUNT, t.Source.SUM, t.Source.AVG, when=number)
            | labelled(t.Source.MIN, t.Source.MAX, when=any(map(fits, ORDERED))),
            "Whole facts": self.worded(name for name, kind in self.facts.items() if fits(kind)),
        }

    def targets(self, verb: t.Verb) -> Menu:
        match verb:
            case "Set":
                return self.members()
            case "Append":
                return self.members(lambda kind: isinstance(kind, ListOf))
            case "Create" | "RetractByType":
                return {"": plain(self.names.types)}
            case "Call":
                return {
                    "": self.worded(name for name, _ in self.callable()) | {t.NEW_ACTION: "A new action…"}
                }
            case "Update":
                return {"Whole facts": plain(self.facts), **self.members()}
        return {"": plain(self.facts)}

    def callable(self) -> Iterator[tuple[str, Signature]]:
        yield from self.names.actions.items()
        for name, kind in self.facts.items():
            yield from ((f"{name}.{called}", method) for called, method in kind.methods.items())

    def parents(self, nested: str, *, any_too: bool) -> Menu:
        """Empty for a type that is not nested."""
        holders = ancestry(self.names.types[nested]) if nested in self.names.types else []
        if not holders:
            return {}
        options = {"": f"in this {holders[0]}"} | ({m.ANY_PARENT: f"in any {holders[0]}"} if any_too else {})
        named = (name for name, kind in self.facts.items() if not kind.lineage.isdisjoint(holders))
        return {"": options | {name: f"in {name}" for name in named}}
