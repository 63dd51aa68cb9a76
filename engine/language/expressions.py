"""Checks an expression, and turns it into the program's form."""

from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from engine.language import model as m
from engine.language import program as p
from engine.language.calls import check_call
from engine.language.comparisons import check_comparison
from engine.language.conversions import MOMENTS, NULL, NUMBERS, ORDERED, applied, known_items
from engine.language.operands import OperandChecker
from engine.language.printer import print_expression
from engine.language.problems import already_reported, refuse, unfilled
from engine.language.types import FactType, Scalar, Type
from engine.language.words import GAP
from engine.values import numbers
from engine.values.text import concatenate

# Past this many nested operations, a run of operators is one call, which keeps generated code shallow.
_MAX_NESTED_OPERATIONS = 8
_ZERO = p.Constant(0, Scalar.INTEGER)


@lru_cache(maxsize=1024)
def _calculation(operators: tuple[str, ...]) -> Any:
    """Equal runs get one function, by which the translator sees that they are the same."""
    return partial(numbers.calculate, operators)


def _nesting(node: p.Expression) -> int:
    return 1 + max(_nesting(node.left), _nesting(node.right)) if isinstance(node, p.Arithmetic) else 0


def conjuncts(test: p.Expression) -> tuple[p.Expression, ...]:
    return test.operands if isinstance(test, p.Logic) and test.operator == "AND" else (test,)


def _number(digits: str) -> p.Constant:
    if digits.isdigit():
        return p.Constant(int(digits), Scalar.INTEGER)
    if digits.endswith("%"):
        return p.Constant(numbers.EXACT.divide(Decimal(digits[:-1]), 100), Scalar.DECIMAL)
    return p.Constant(Decimal(digits), Scalar.DECIMAL)


class ExpressionChecker(OperandChecker):
    def expression(self, node: m.Expression) -> p.Expression:
        match node:
            case m.Access():
                return self.access(node)
            case m.Comparison():
                return check_comparison(self, node)
            case m.Number():
                return _number(node.digits)
            case m.Text():
                return p.Constant(node.value, Scalar.TEXT)
            case m.Name():
                return self.name(node)
            case m.Logic():
                return self._logic(node)
            case m.Arithmetic():
                return self._arithmetic(node)
            case m.Boolean():
                return p.Constant(node.value, Scalar.BOOLEAN)
            case m.Null():
                return NULL
            case m.Not():
                return p.Not(self.typed(node.operand, Scalar.BOOLEAN, "NOT"))
            case m.Negative():
                return self._negative(node)
            case m.List():
                return self._list(node)
            case m.Call():
                return check_call(self, node)
            case m.Aggregate():
                return self._aggregate(node)

    def constant(self, node: m.Expression, value: p.Expression, needer: str) -> p.Constant:
        if isinstance(value, p.Constant):
            return value
        if all(isinstance(part, p.Constant | p.Builtin | p.Arithmetic) for part in p.walk(value)):
            raise refuse(node, "This has no value that can be worked out, or one that is too large.")
        raise refuse(node, f"{needer} needs a fixed value, made of literals and other constants.")

    def _logic(self, node: m.Logic) -> p.Logic:
        """Goes on past a mistake, so that each test's is reported."""
        operands: list[p.Expression] = []
        noted = len(self.report.refusals)
        for operand in node.operands:
            with self.report:
                test = self.typed(operand, Scalar.BOOLEAN, node.operator)
                operands += (
                    test.operands if isinstance(test, p.Logic) and test.operator == node.operator else [test]
                )
        if len(self.report.refusals) > noted:
            raise already_reported()
        return p.Logic(node.operator, tuple(operands))

    def _list(self, node: m.List) -> p.Expression:
        values = self.each(node.items)
        for item, value in zip(node.items, values, strict=True):
            if value.type is Scalar.NULL:
                raise refuse(item, "A list cannot hold null. To test for a missing value, write IS NULL.")
            if not isinstance(value.type, Scalar):
                raise self.misfit(item, value, "single values", "A list")
        values, common = self.alike(node, node.items, values)
        assert isinstance(common, Scalar)
        return known_items(values, common)

    def _negative(self, node: m.Negative) -> p.Expression:
        value = self._as_number(node.operand, self.expression(node.operand), "-")
        if isinstance(value, p.Constant) and isinstance(value.value, Decimal):
            return p.Constant(numbers.EXACT.minus(value.value), value.type)
        return self._calculated(node, [_ZERO, value], ("-",))

    def _as_number(self, node: m.Expression, value: p.Expression, operator: str) -> p.Expression:
        if value.type in NUMBERS or value.type is Scalar.NULL:
            return value
        refusal = self.misfit(node, value, "a number", operator)
        if value.type in MOMENTS:
            refusal.message += " For dates, use AddDays or DaysBetween."
        raise refusal

    def _arithmetic(self, node: m.Arithmetic) -> p.Expression:
        """From the left: numbers are added up until the first text, and from there everything is joined."""
        values, operators = self.each(node.operands), node.operators
        first_text = next(
            (index for index, value in enumerate(values) if value.type is Scalar.TEXT), len(values)
        )
        joins = first_text < len(values) and all(each == "+" for each in operators[max(0, first_text - 1) :])
        numeric = max(1, first_text) if joins else len(values)
        if numeric > 1:
            for index in range(numeric):
                self._as_number(node.operands[index], values[index], operators[max(0, index - 1)])
            values[:numeric] = [self._calculated(node, values[:numeric], operators[: numeric - 1])]
        if not joins:
            return values[0]
        for operand, value in zip(reversed(node.operands), reversed(values), strict=False):
            if isinstance(value.type, FactType):
                raise self.misfit(operand, value, "a value", "+")
        return applied(concatenate, values, Scalar.TEXT, self.text(node))

    def _calculated(
        self,
        node: m.Arithmetic | m.Negative,
        values: list[p.Expression],
        operators: tuple[m.ArithmeticOperator, ...],
    ) -> p.Expression:
        def result_of(operators: tuple[str, ...], values: list[p.Expression]) -> Type:
            exact = "/" not in operators and all(value.type is not Scalar.DECIMAL for value in values)
            return Scalar.INTEGER if exact else Scalar.DECIMAL

        whole = applied(_calculation(operators), values, result_of(operators, values), self.text(node))
        if (
            isinstance(whole, p.Constant)
            or len(operators) + max(map(_nesting, values)) > _MAX_NESTED_OPERATIONS
        ):
            return whole
        left = values[0]
        for count, (operator, right) in enumerate(zip(operators, values[1:], strict=True), 1):
            if isinstance(node, m.Arithmetic) and count < len(node.operators):
                text = print_expression(m.Arithmetic(node.operands[: count + 1], operators[:count]))
            else:
                text = self.text(node)
            left = p.Arithmetic(operator, left, right, result_of((operator,), [left, right]), text)
        return left

    def binding_type(self, binding: m.Binding) -> FactType:
        names, alias = self.names, binding.alias
        if alias and alias.startswith(GAP):
            raise unfilled(alias, binding.start)
        fact_type = names.fact_type(binding.type)
        taken = alias in names.types or alias in names.constants or alias in names.values.members
        if alias and ((taken and alias != fact_type.name) or alias.upper() == m.ANY_PARENT):
            raise refuse(binding, f"The name {alias} is taken. Choose another alias.")
        return fact_type

    def _aggregate(self, node: m.Aggregate) -> p.Range:
        function = node.function
        with self.scope.ranging(node.binding, self.binding_type(node.binding)) as (variable, ties):
            where = conjuncts(self.typed(node.where, Scalar.BOOLEAN, "WHERE")) if node.where else ()
            value, result = None, Scalar.INTEGER if function == "COUNT" else Scalar.BOOLEAN
            if node.value and function == "ALL":
                value = self.typed(node.value, Scalar.BOOLEAN, function)
            elif node.value:
                value = self.expression(node.value)
                if function in ("SUM", "AVG"):
                    self._as_number(node.value, value, function)
                elif value.type not in ORDERED:
                    raise self.misfit(node.value, value, "a number, a text or a date", function)
                assert isinstance(value.type, Scalar)
                result = Scalar.DECIMAL if function == "AVG" else value.type
        return p.Range(function, variable, (*ties, *where), value, result, self.text(node))
