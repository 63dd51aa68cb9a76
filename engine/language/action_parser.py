"""Parses what follows THEN."""

from typing import cast

from engine.language import model as m
from engine.language import words
from engine.language.expression_parser import ExpressionParser
from engine.language.lexer import END, STRING
from engine.language.problems import refuse

_VERBS = {verb.upper(): verb for verb in words.VERBS}


class ActionParser(ExpressionParser):
    def actions(self) -> tuple[m.Action, ...]:
        if self.key == "NOTHING" and self.peek() is END:
            self.take()
            return ()
        found = [self.action()]
        while True:
            separated = self.starts_line
            while self.accept(";"):
                separated = True
            if self.key is END:
                return tuple(found)
            if not separated:
                raise self.unexpected("a new line or ; before the next action")
            found.append(self.action())

    def action(self) -> m.Action:
        start = self.start
        self.count_operand()
        node = self._action()
        node.start, node.end = start, self.end
        return node

    def _action(self) -> m.Action:
        if self.key == "ELSE" and self.peek() not in ("=", "."):
            raise self.refusal("A rule has no ELSE. Put a second rule with IF true in the same GROUP.")
        if (verb := _VERBS.get(self.key)) and self.peek() not in ("=", "."):
            self.take()
            return self._append() if verb == "Append" else self._control(cast(m.Verb, verb))
        first = self.position
        target = self.reference("an action")
        if self.accept("("):
            return self.call(target, self.whole_expression)
        if self.key == "==":
            raise self.refusal("An action assigns with a single =.", "=")
        if self.key != "=" and isinstance(target, m.Name):
            # Most likely a misspelt keyword.
            keywords = ["RULE", "RULESET"] if self.key is STRING else [*words.VERBS, *words.DECLARATIONS]
            self.rewind(first)
            raise self.unexpected("an action, such as Order.Total = 0", keywords)
        self.expect("=", "= and a value")
        return m.Assign(target, self.whole_expression())

    def _append(self) -> m.Append:
        self.expect("(", "an opening bracket")
        target = self.reference("a list to add to")
        self.expect(",", "a comma and the item to add")
        value = self.whole_expression()
        self.expect(")", "a closing bracket")
        return m.Append(target, value)

    def _control(self, verb: m.Verb) -> m.Control | m.Create:
        bracketed = self.accept("(")
        node: m.Control | m.Create
        if verb in ("Clear", "Halt"):
            node = m.Control(verb)
        elif (
            verb == "Assert"
            and self.key == "NEW"
            and (self.peek().isidentifier() or self.peek() == words.GAP)
        ):
            self.take()
            node = self._create()
        else:
            wanted = "a fact type" if verb == "RetractByType" else "a fact"
            targets = [self.reference(wanted)]
            while self.accept(","):
                targets.append(self.reference(wanted))
            if verb == "Assert" and self.key == "(":
                name = self.source[targets[-1].start : targets[-1].end]
                raise refuse(targets[-1], f"To add a fact, write Assert new {name}(…).", f"new {name}")
            node = m.Control(verb, tuple(targets))
        if bracketed:
            self.expect(")", "a closing bracket")
        return node

    def _create(self) -> m.Create:
        fact_type = self.name("a fact type")
        arguments = self.separated(self._argument, ")") if self.accept("(") else ()
        return m.Create(fact_type, arguments, self.name("the parent") if self.accept("IN") else None)

    def _argument(self) -> m.Argument:
        start, member = self.start, None
        if self.at_word and self.peek() == "=":
            member = self.take()
            self.take()
        return m.Argument(member, self.whole_expression(), start=start, end=self.end)
