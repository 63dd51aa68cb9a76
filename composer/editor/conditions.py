"""From the builder's tests and terms to the rule model, working out on the way how each is drawn."""

from collections import defaultdict
from typing import Any, cast

from composer.editor import choices as c
from composer.editor import tree as t
from composer.editor.reading import IS_FALSE, IS_TRUE
from composer.editor.terms import TOTALS, calculation, first_operands, gap, literal_of, read_term
from composer.explorer.literals import formula_of
from engine.facts.convert import Unfit
from engine.language import model as m
from engine.language.conversions import NUMBERS
from engine.language.printer import print_expression
from engine.language.types import ListOf, Scalar, Type
from engine.language.words import GAP, RESERVED
from engine.wording import sentence

type Typed = tuple[m.Expression, Type | None]

_HINTS: dict[Type | None, str] = {
    Scalar.INTEGER: "whole number",
    Scalar.DECIMAL: "number",
    Scalar.TEXT: "text",
    Scalar.DATETIME: "2030-12-31 09:30",
}


def name_or_gap(text: str) -> str:
    text = text.strip()
    return text if text.isidentifier() and text.upper() not in RESERVED else gap(text).name


class ConditionWriter:
    """Completes the tree where a choice calls for more fields."""

    def __init__(self) -> None:
        # All three by the id() of a part, since new parts are numbered afterwards.
        self.looks: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        self.mistakes: dict[int, str] = {}
        # What a typed text is compared with or assigned to, for offering the texts that other rules use.
        self.subjects: dict[int, str] = {}
        # By the id() of a model node, the innermost part that made it.
        self.makers: dict[int, t.Part] = {}

    def made[N: m.Node](self, part: t.Part, node: N) -> N:
        self.makers.setdefault(id(node), part)
        return node

    def suggest(self, part: t.Term, subject: m.Expression, wanted: Type | None) -> None:
        if (
            wanted is Scalar.TEXT
            and part.source == t.Source.LITERAL
            and isinstance(subject, m.Name | m.Access)
        ):
            self.subjects[id(part)] = subject.name if isinstance(subject, m.Name) else f".{subject.member}"

    def binding(self, part: t.Range, choices: c.Choices) -> m.Binding:
        parents = choices.parents(part.type, any_too=True)
        self.looks[id(part)] = {
            "types": c.as_html({"": c.plain(choices.names.types)}, part.type),
            "parents": c.as_html(parents, part.parent) if parents or part.parent else "",
        }
        alias = name_or_gap(part.alias) if part.alias.strip() else None
        parent = m.Name(name_or_gap(part.parent)) if part.parent else None
        return self.made(part, m.Binding(m.Name(name_or_gap(part.type)), alias, parent))

    def group(self, part: t.Group, choices: c.Choices) -> m.Expression | None:
        """None if it is empty."""
        self.looks[id(part)] = {"modes": c.as_html({"": c.MODES}, part.mode)}
        tests = [self._row(row, choices) for row in part.tests]
        if not tests:
            return None
        node = m.Logic("AND" if "all" in part.mode else "OR", tuple(tests)) if len(tests) > 1 else tests[0]
        if part.mode in ("all", "any"):
            return node
        negation = m.Not(node)
        if not isinstance(node, m.Logic):
            # The printer writes a test's comments only from its outermost node.
            negation.above = tuple(line for each in m.walk(node) for line in each.above)
            negation.beside = "  ".join(each.beside for each in m.walk(node) if each.beside)
            for each in m.walk(node):
                each.above, each.beside = (), ""
        return negation

    def _row(self, part: t.Group | t.Test | t.Exists, choices: c.Choices) -> m.Expression:
        if isinstance(part, t.Group):
            return self.made(part, self.group(part, choices) or gap())
        node = self._test(part, choices) if isinstance(part, t.Test) else self._exists(part, choices)
        node.above, node.beside = part.above, part.beside
        return self.made(part, node)

    def _exists(self, part: t.Exists, choices: c.Choices) -> m.Expression:
        self.looks[id(part)] = {"modes": c.as_html({"": c.QUANTIFIERS}, part.mode)}
        binding, inner = self.binding(part.range, choices), choices.within(part.range)
        where = self.group(part.where, inner)
        if part.mode == "every":
            return m.Aggregate(
                "ALL", binding, where, self.made(part.then, self.group(part.then, inner) or gap())
            )
        exists = m.Aggregate("EXISTS", binding, where)
        return exists if part.mode == "some" else m.Not(exists)

    def _test(self, part: t.Test, choices: c.Choices) -> m.Expression:
        left, kind = self.term(part.left, None, choices)
        operators = c.operators_for(kind)
        changed = part.fitted is not None and kind is not None and part.fitted != str(kind)
        if part.operator not in c.OPERATORS or (
            changed and (part.operator not in operators or kind is Scalar.BOOLEAN)
        ):
            part.operator = next(iter(operators))
        part.fitted = str(kind) if kind else part.fitted or ""
        operator, look = part.operator, self.looks[id(part)]
        look["operators"] = c.as_html({"": operators}, operator, c.OPERATORS)
        if operator in (IS_TRUE, IS_FALSE):
            return left if operator == IS_TRUE else m.Not(left)
        if operator.endswith("NULL"):
            return m.Comparison(operator, left)
        wanted = Scalar.DECIMAL if kind in NUMBERS else kind
        if operator.endswith("IN"):
            wanted = ListOf(wanted if isinstance(wanted, Scalar) else Scalar.TEXT)
        elif isinstance(wanted, ListOf) and operator.endswith("CONTAINS"):
            wanted = wanted.item
        right, _ = self.term(part.right, wanted, choices, subject=left)
        self.suggest(part.right, left, wanted)
        look["right"], look["upper"] = True, operator.endswith("BETWEEN")
        if look["upper"]:
            right = m.List((right, self.term(part.upper, wanted, choices)[0]))
        return m.Comparison(operator, left, right)

    def term(
        self,
        part: t.Term,
        wanted: Type | None,
        choices: c.Choices,
        *,
        assigned: bool = False,
        subject: m.Expression | None = None,
    ) -> Typed:
        """`subject` is what the term is compared with or assigned to."""
        allowed = choices.allowed(subject)
        menu = choices.terms(wanted, assigned=assigned, allowed=allowed)
        if part.source == t.Source.UNREAD and len(self.looks) > t.MAX_PARTS:
            part.source = t.Source.FORMULA
        elif part.source == t.Source.UNREAD:
            read_term(part, wanted, menu)
        if part.source == t.Source.LITERAL and not c.offers(menu, part.source):
            part.source = ""
        text = {t.Source.LITERAL.value: part.literal, t.Source.FORMULA.value: part.formula}.get(part.source)
        try:
            node, kind = self._value(part, wanted, choices)
        except Unfit as mistake:
            self.mistakes[id(part)] = sentence(mistake)
            node, kind = gap(text or part.source), None
        if part.source != t.Source.FORMULA:
            part.formula = "" if (printed := print_expression(node)) == GAP else printed
        self.looks[id(part)] = {
            "sources": c.as_html(menu, part.source, c.SOURCES),
            "signs": c.as_html({"": c.SIGNS}, part.sign),
            "is_date": wanted is Scalar.DATE and id(part) not in self.mistakes and '"' not in part.literal,
            "hint": "one, two, …" if isinstance(wanted, ListOf) else _HINTS.get(wanted, "value"),
        }
        if allowed and allowed.is_range and not isinstance(wanted, ListOf):
            self.looks[id(part)]["hint"] = " to ".join(map(str, allowed.values))
        return self.made(part, node), kind

    def _value(self, part: t.Term, wanted: Type | None, choices: c.Choices) -> Typed:
        if part.source in TOTALS:
            return self._total(part, choices)
        if part.source == t.Source.CALCULATION:
            return self._calculation(part, wanted, choices)
        part.operands, part.range, part.where = [], None, None
        if part.source == t.Source.LITERAL:
            node = (
                literal_of(part.literal, wanted)
                if (part.literal.strip() if wanted else part.literal)
                else gap()
            )
        else:
            text = part.formula if part.source == t.Source.FORMULA else part.source
            node = formula_of(text) if text.strip() else gap()
        return node, choices.type_of(node)

    def _calculation(self, part: t.Term, wanted: Type | None, choices: c.Choices) -> Typed:
        if part.range or not part.operands:
            part.operands, part.range, part.where = first_operands(part), None, None
        joins = wanted is Scalar.TEXT
        values = [self.term(each, None if joins else Scalar.DECIMAL, choices) for each in part.operands]
        node = calculation([value for value, _ in values], [each.sign for each in part.operands[1:]])
        return node, Scalar.TEXT if joins or Scalar.TEXT in [kind for _, kind in values] else Scalar.DECIMAL

    def _total(self, part: t.Term, choices: c.Choices) -> Typed:
        function = cast(m.AggregateFunction, part.source[1:])
        if part.range is None or part.where is None:
            part.operands, part.range, part.where = [], t.Range(), t.Group()
        value: m.Expression | None = None
        kind: Type | None = Scalar.DECIMAL
        if function != "COUNT":
            part.operands = part.operands[:1] or [t.Term()]
            # Picking Line.Net says which facts are meant.
            owner = part.operands[0].source.partition(".")[0]
            if not part.range.type and owner in choices.names.types:
                part.range.type = owner
            wanted = Scalar.DECIMAL if function in ("SUM", "AVG") else None
            value, found = self.term(part.operands[0], wanted, choices.within(part.range))
            kind = wanted or found
        where = self.group(part.where, choices.within(part.range))
        return m.Aggregate(function, self.binding(part.range, choices), where, value), kind
