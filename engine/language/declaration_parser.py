"""Parses one declaration, but for the rows of a TABLE or DATA."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import cast

from engine.language import model as m
from engine.language import words
from engine.language.action_parser import ActionParser
from engine.language.lexer import END, NUMBER
from engine.language.problems import Refusal, refuse

_KINDS = ("JSON", "XML", "CLASS")
_FACT_CLAUSES = (*_KINDS, "EXTENDS", "IN", "AT", "INSTANCES", "SELECTIVITY", "PHRASE")
_VALUE_CLAUSES = ("DEFAULT", "OPTIONAL", "SENSITIVE", "IN", "PHRASE")
_CACHING = ("SIDE", "CACHED")
_METHOD_CLAUSES = ("AT", *_CACHING, "PHRASE")
_MEMBER_CLAUSES = ("AT", *_VALUE_CLAUSES, *_CACHING, "SETTING")
_RULE_CLAUSES = ("PRIORITY", "NEWEST", "GROUP", "DISABLED", "FOR")
_TABLE_CLAUSES = (*words.POLICIES, "PRIORITY", "DISABLED", "FOR")
_EXCLUSIVE = dict.fromkeys(words.POLICIES, "The hit policy") | {
    **dict.fromkeys(_KINDS, "The kind"),
    **dict.fromkeys(_CACHING, "SIDE EFFECTS or CACHED"),
}


class DeclarationParser(ActionParser):
    def declaration(self) -> m.Declaration:
        if self.key is END:
            return m.Remark()
        if self.key not in words.DECLARATIONS:
            raise self.unexpected("a declaration, such as FACT or RULE", words.DECLARATIONS)
        keyword, start = self.key, self.start
        self.take()
        declaration = self._after(keyword)
        if not declaration.end:
            declaration.start, declaration.end = start, start + len(keyword)
        if self.key is not END:
            if self.key in words.DECLARATIONS and not self.starts_line:
                raise self.refusal("Each declaration starts its own line.")
            clauses = _VALUE_CLAUSES if keyword == "VALUE" and not self.starts_line else words.DECLARATIONS
            raise self.unexpected(f"the end of this {keyword}", clauses)
        return declaration

    def _after(self, keyword: str) -> m.Declaration:
        match keyword:
            case "RULE":
                return self._rule()
            case "TABLE":
                return self._table()
            case "DATA":
                fact_type = self.name("a fact type")
                return m.Data(fact_type, start=fact_type.start, end=fact_type.end)
            case "RULESET" | "VOCABULARY":
                return m.Title(self.string("the title"), self._version(), keyword == "VOCABULARY")
            case "USE":
                start = self.start
                return m.Use(self.string("the vocabulary's name"), self._version(), start=start, end=self.end)
            case "LIMIT":
                limit = m.Limit(self._integer("the number of firings"))
                self.expect("FIRINGS")
                return limit
            case "CHAINING":
                self.expect("EXPLICIT")
                return m.Chaining()
            case "REPEATS":
                self.expect("FIRST")
                return m.Repeats()
        if self.key in words.RESERVED:
            raise self.refusal(f"{self.key} is a word of the language. Choose another name.")
        start, name = self.start, self.word("a name")
        declaration = self._named(keyword, name)
        declaration.start, declaration.end = start, start + len(name)
        return declaration

    def _named(self, keyword: str, name: str) -> m.Declaration:
        match keyword:
            case "FACT":
                return self._fact(name)
            case "VALUE":
                self.expect(":", "a colon and a type")
                member = self._member_clauses(m.Member(name, self._type()), _VALUE_CLAUSES)
                said = member.default, member.optional, member.sensitive, member.choices, member.phrase
                return m.Value(name, member.type, *said)
            case "CONST":
                self.expect("=", "= and a value")
                is_range = self.accept("BETWEEN")
                value = self._ends() if is_range else self.whole_expression()
                return m.Const(name, value, is_range, self._phrase())
            case "NAMESPACE":
                self.expect("=", "= and the namespace")
                return m.Namespace(name, self.string("the namespace"))
        self.expect("(", "the parameters' types in brackets")
        function = m.Function(name, self.separated(self._type, ")"))
        if keyword == "FUNCTION":
            self.expect(":", "a colon and the type of the result")
            function.result = self._type()
        function.phrase = self._phrase()
        return function

    def _version(self) -> str | None:
        if not self.accept("VERSION"):
            return None
        start, digits = self.start, self.expect(NUMBER, "the version's number")
        if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", digits):
            raise Refusal("A version is a number such as 3 or 1.2.", start, self.end, code="syntax")
        return digits

    def _phrase(self) -> str:
        return self.string("the phrase") if self.accept("PHRASE") else ""

    def _ends(self) -> m.List:
        start, low = self.start, self.whole_expression(words.SUM)
        self.expect("AND")
        return m.List((low, self.whole_expression(words.SUM)), start=start, end=self.end)

    def _integer(self, wanted: str, least: int = 0) -> int:
        start = self.start
        digits = self.expect(NUMBER, wanted)
        if not digits.isdigit() or len(digits) > words.MAX_SETTING_DIGITS or int(digits) < least:
            limits = f"{f'at least {least}, and ' if least else ''}up to {words.MAX_SETTING_DIGITS} digits"
            raise Refusal(f"Expected {wanted} as a whole number of {limits}.", start, self.end, code="syntax")
        return int(digits)

    def _text(self, wanted: str) -> m.Text:
        start = self.start
        return m.Text(self.string(wanted), start=start, end=self.end)

    def _type(self) -> m.Name:
        start, prefix = self.start, ""
        if self.key == "LIST" and self.peek() == "OF":
            self.rewind(self.position + 2)
            prefix = "list of "
        return m.Name(prefix + self.word("a type, such as text or decimal"), start=start, end=self.end)

    def _clauses(self, keywords: Collection[str]) -> Iterator[str]:
        """Takes each keyword, in any order, and leaves what follows it to the caller."""
        seen = set()
        while self.key in keywords and not (self.peek() in (":", "(") and self.starts_line):
            key = self.key
            clause = _EXCLUSIVE.get(key, key)
            if clause in seen:
                raise self.refusal(f"{clause} is given twice.")
            seen.add(clause)
            self.take()
            yield key

    def _fact(self, name: str) -> m.Fact:
        fact = m.Fact(name)
        for clause in self._clauses(_FACT_CLAUSES):
            match clause:
                case "EXTENDS":
                    bases = [self.name("a fact type")]
                    while self.accept(","):
                        bases.append(self.name("a fact type"))
                    fact.bases = tuple(bases)
                case "IN":
                    fact.parent = self.name("a fact type")
                case "AT":
                    fact.path = self._text("a path")
                case "INSTANCES":
                    fact.instances = self._integer("the number of facts")
                case "SELECTIVITY":
                    fact.selectivity = self._percentage()
                case "PHRASE":
                    fact.phrase = self.string("the phrase")
                case _:
                    fact.kind = cast(m.Kind, clause)
        members: list[m.Member | m.Method] = []
        while self.key is not END:
            if not self.starts_line:
                if self.peek() == ":" or self.key in (",", ";"):
                    raise self.refusal("Each member starts its own line.")
                raise self.unexpected("the end of the line", _MEMBER_CLAUSES if members else _FACT_CLAUSES)
            if len(members) == words.MAX_MEMBERS:
                raise self.refusal(f"A type may have {words.MAX_MEMBERS:,} members.")
            members.append(self._member())
        fact.members = tuple(members)
        return fact

    def _percentage(self) -> str:
        start = self.start
        digits = self.expect(NUMBER, "a percentage")
        if not digits.endswith("%") or Decimal(digits[:-1]) > 100:
            raise Refusal("SELECTIVITY is a percentage from 0% to 100%.", start, self.end, code="syntax")
        return digits[:-1]

    def _member(self) -> m.Member | m.Method:
        start = self.start
        if self.peek() not in (":", "("):
            raise self.unexpected("a member, such as Total: decimal", words.DECLARATIONS)
        name = self.word("a member's name")
        member: m.Member | m.Method
        if self.take() == ":":
            member = self._member_clauses(m.Member(name, self._type()), _MEMBER_CLAUSES)
        else:
            member = m.Method(
                name, self.separated(self._type, ")"), self._type() if self.accept(":") else None
            )
            for clause in self._clauses(_METHOD_CLAUSES):
                if clause == "AT":
                    member.path = self._text("the host's name for it")
                elif clause == "PHRASE":
                    member.phrase = self.string("the phrase")
                else:
                    member.side_effects = self._side_effects(clause)
        member.start, member.end = start, self.end
        return member

    def _side_effects(self, clause: str) -> bool:
        if clause == "SIDE":
            self.expect("EFFECTS")
        return clause == "SIDE"

    def _member_clauses(self, member: m.Member, keywords: Collection[str]) -> m.Member:
        for clause in self._clauses(keywords):
            match clause:
                case "AT":
                    member.path = self._text("a path")
                case "DEFAULT":
                    member.default = self.whole_expression(words.SUM)
                case "OPTIONAL":
                    member.optional = True
                case "SENSITIVE":
                    member.sensitive = True
                case "IN":
                    member.choices = self.name("the CONST that holds its values")
                case "PHRASE":
                    member.phrase = self.string("the phrase")
                case "SETTING":
                    member.setting = self.string("the phrase for an assignment")
                case _:
                    member.side_effects = self._side_effects(clause)
        return member

    def _table(self) -> m.Table:
        name = self._name_of("table")
        table = m.Table(name.value, start=name.start, end=name.end)
        self._settings(table, _TABLE_CLAUSES)
        if self.key is not END:
            raise self.unexpected("a row that starts with |", _TABLE_CLAUSES)
        return table

    def _name_of(self, kind: str) -> m.Text:
        name = self._text(f"the {kind}'s name")
        if not name.value.strip():
            raise refuse(name, f"A {kind} needs a name.", code="syntax")
        return name

    def _settings(self, rule: m.Rule | m.Table, clauses: Collection[str]) -> None:
        for clause in self._clauses(clauses):
            match clause:
                case "PRIORITY":
                    sign = -1 if self.key == "-" else 1
                    if self.key in ("-", "+"):
                        self.take()
                    rule.priority = sign * self._integer("the priority")
                case "NEWEST" if isinstance(rule, m.Rule):
                    self.expect("FIRST")
                    rule.newest_first = True
                case "GROUP" if isinstance(rule, m.Rule):
                    rule.group = self.string("the group's name")
                case "DISABLED":
                    rule.enabled = False
                case "FOR":
                    bindings = [self.binding()]
                    while self.accept(","):
                        bindings.append(self.binding())
                    rule.bindings = tuple(bindings)
                case _ if isinstance(rule, m.Table):
                    rule.policy = cast(m.Policy, clause)

    def _rule(self) -> m.Rule:
        name = self._name_of("rule")
        rule = m.Rule(name.value, m.Null(), (), start=name.start, end=name.end)
        self._settings(rule, _RULE_CLAUSES)
        if not self.accept("IF"):
            raise self.unexpected("IF", ["IF", *_RULE_CLAUSES])
        rule.condition = self.whole_expression()
        if not self.accept("THEN"):
            keywords = ["THEN", "AND", "OR", "BETWEEN", "CONTAINS", "MATCHES"]
            raise self.unexpected("THEN" if self.key is END else "THEN or an operator", keywords)
        rule.actions = self.actions()
        return rule
