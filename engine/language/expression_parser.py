"""Parses expressions by precedence climbing. A run of one precedence stays flat, however long."""

from collections.abc import Callable
from typing import cast

from engine.language import model as m
from engine.language import words
from engine.language.lexer import NUMBER, STRING, Tokens, unquote
from engine.language.problems import Refusal, refuse
from engine.values.numbers import MAX_DIGITS

_SYMBOLS = {"=": "=", "==": "=", "!=": "!=", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_WORDED = {operator.split()[0]: operator for operator in words.WORDED_COMPARISONS}
_LEVELS = {
    "OR": words.OR,
    "AND": words.AND,
    **dict.fromkeys([*_SYMBOLS, *_WORDED, "IS", "NOT"], words.COMPARISON),
    **dict.fromkeys(["+", "-"], words.SUM),
    **dict.fromkeys(["*", "/", "MOD"], words.PRODUCT),
}
_TOO_DEEP = f"An expression may nest {words.MAX_DEPTH} levels deep, and this one goes deeper."


class ExpressionParser(Tokens):
    _depth = 0
    _operands = 0

    def whole_expression(self, loosest: int = words.OR) -> m.Expression:
        first = self.position
        root = self._expression(loosest)
        if self.position - first > words.MAX_DEPTH:
            level: list[m.Node] = [root]
            for _ in range(words.MAX_DEPTH + 1):
                level = [child for node in level for child in m.children(node)]
            if level:
                raise refuse(level[0], _TOO_DEEP, code="limit")
        return root

    def name(self, wanted: str) -> m.Name:
        start = self.start
        if self.key in words.RESERVED:
            raise self.unexpected(wanted)
        return m.Name(self.take() if self.key == words.GAP else self.word(wanted), start=start, end=self.end)

    def reference(self, wanted: str) -> m.Name | m.Access:
        name = self.name(wanted)
        if not self.accept("."):
            return name
        if self.starts_line:
            raise Refusal(
                f"Expected a member of {name.name} after the dot.", name.start, self.end, code="syntax"
            )
        return m.Access(name.name, self.word(f"a member of {name.name}"), start=name.start, end=self.end)

    def separated[T](self, item: Callable[[], T], closing: str) -> tuple[T, ...]:
        """After the opening bracket."""
        items = []
        while not self.accept(closing):
            items.append(item())
            if self.key != closing:
                self.expect(",", f"a comma or {closing}")
        return tuple(items)

    def binding(self) -> m.Binding:
        start, alias = self.start, None
        fact_type = self.name("a fact type")
        if self.accept(":"):
            alias, fact_type = fact_type.name, self.name("a fact type")
        parent = self.name("the parent, or ANY") if self.accept("IN") else None
        if parent and parent.name.upper() == m.ANY_PARENT:
            parent.name = m.ANY_PARENT
        return m.Binding(fact_type, alias, parent, start=start, end=self.end)

    def call(self, callee: m.Name | m.Access, argument: Callable[[], m.Expression]) -> m.Call:
        """After the opening bracket."""
        name, owner = (callee.name, None) if isinstance(callee, m.Name) else (callee.member, callee.owner)
        return m.Call(name, self.separated(argument, ")"), owner, start=callee.start, end=self.end)

    def _nested(self, loosest: int = words.OR) -> m.Expression:
        self._depth += 1
        # NOT and its brackets are one level of the model, but two of the parser.
        if self._depth > 2 * words.MAX_DEPTH:
            raise self.refusal(_TOO_DEEP)
        node = self._expression(loosest)
        self._depth -= 1
        return node

    def count_operand(self) -> None:
        self._operands += 1
        if self._operands > words.MAX_OPERANDS:
            raise self.refusal(
                f"A declaration may have {words.MAX_OPERANDS:,} values and actions, apart from the fixed "
                "items of lists. Use IN with a list, a table, or several rules."
            )

    def _item(self) -> m.Expression:
        before, item = self._operands, self._nested()
        if isinstance(item.operand if isinstance(item, m.Negative) else item, m.Number | m.Text):
            self._operands = before
        return item

    def _level(self) -> int:
        """Of the next token as an operator; 0 where it starts the next action or member instead."""
        level = _LEVELS.get(self.key, 0)
        if level >= words.COMPARISON and self.key.isalpha() and self.key != "IN":
            names_something = self.peek() in ("=", ".", ":") or self.opens_call
            return 0 if names_something and self.starts_line else level
        return 0 if level and self.peek() == ":" else level

    def _expression(self, loosest: int) -> m.Expression:
        start = self.start
        self.count_operand()
        node: m.Expression
        if loosest <= words.NOT and self.accept("NOT"):
            node = m.Not(self._nested(words.NOT), start=start, end=self.end)
        else:
            node = self._atom(start)
        while (level := self._level()) >= loosest:
            if level == words.COMPARISON:
                node = self._comparison(node, start)
                continue
            operands, operators = [node], []
            while self._level() == level:
                operators.append(self.take().upper())
                operands.append(self._nested(level + 1))
            if level < words.COMPARISON:
                node = m.Logic("OR" if level == words.OR else "AND", tuple(operands))
            else:
                node = m.Arithmetic(tuple(operands), cast(tuple[m.ArithmeticOperator, ...], tuple(operators)))
            node.start, node.end = start, self.end
        return node

    def _comparison(self, left: m.Expression, start: int) -> m.Comparison:
        right: m.Expression | None = None
        if operator := _SYMBOLS.get(self.key):
            self.take()
            right = self._nested(words.SUM)
        elif self.accept("IS"):
            operator = "IS NOT NULL" if self.accept("NOT") else "IS NULL"
            self.expect("NULL", "NULL (to compare with a value, write = or !=)")
        else:
            negation = "NOT " if self.accept("NOT") else ""
            if not (worded := _WORDED.get(self.key)):
                raise self.unexpected("IN, BETWEEN, CONTAINS, STARTS WITH, ENDS WITH or MATCHES", _WORDED)
            for word in worded.split():
                self.expect(word)
            operator = negation + worded
            right = self._nested(words.SUM)
            if worded == "BETWEEN":
                self.expect("AND")
                right = m.List((right, self._nested(words.SUM)), start=right.start, end=self.end)
        if self._level() == words.COMPARISON:
            raise self.refusal("Comparisons do not chain. Join them with AND, or use BETWEEN.")
        return m.Comparison(operator, left, right, start=start, end=self.end)

    def _atom(self, start: int) -> m.Expression:
        key = self.key
        if key is NUMBER:
            digits = self.take()
            if len(digits) > MAX_DIGITS:
                raise Refusal(f"A number may have {MAX_DIGITS} digits.", start, self.end, code="limit")
            return m.Number(digits, start=start, end=self.end)
        if key is STRING:
            return m.Text(unquote(self.take()), start=start, end=self.end)
        if key in ("TRUE", "FALSE", "NULL"):
            self.take()
            node = m.Null() if key == "NULL" else m.Boolean(key == "TRUE")
            node.start, node.end = start, self.end
            return node
        if key == "(":
            return self._bracketed()
        if key == "[":
            self.take()
            return m.List(self.separated(self._item, "]"), start=start, end=self.end)
        if key == "-":
            self.take()
            return m.Negative(self._nested(words.SIGN), start=start, end=self.end)
        if self.peek() == "(" and (key == "IF" or key in words.AGGREGATES):
            return self._aggregate_or_call(start)
        reference = self.reference("a value")
        return self.call(reference, self._nested) if self.accept("(") else reference

    def _bracketed(self) -> m.Expression:
        self.take()
        inner = self._nested()
        if self.key == ",":
            raise self.refusal("A list goes in square brackets, as in [1, 2].")
        self.expect(")", "a closing bracket")
        return inner

    def _aggregate_or_call(self, start: int) -> m.Expression:
        function, value = cast(m.AggregateFunction, self.key), None
        name = self.take()
        self.take()
        if function not in ("EXISTS", "COUNT"):
            value = self._nested()
            if function not in words.AGGREGATES or self.key not in ("FOR", "WHERE"):
                if self.key != ")":
                    self.expect(",", "a comma, FOR or a closing bracket")
                return m.Call(name, (value, *self.separated(self._nested, ")")), start=start, end=self.end)
            self.expect("FOR", "FOR and a fact type")
        binding = self.binding()
        if self.key == "." and value is None:
            raise self.refusal(
                f"{function} takes a fact type, as in {function}({binding.type.name} WHERE …). "
                "For the items of a list, use Length."
            )
        where = self._nested() if self.accept("WHERE") else None
        if not self.accept(")"):
            raise self.unexpected("a closing bracket" if where else "WHERE or a closing bracket", ["WHERE"])
        return m.Aggregate(function, binding, where, value, start=start, end=self.end)
