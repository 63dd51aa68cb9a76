"""Expressions as they read working memory: members from slots, ranges from indexes, repeats from memos."""

from typing import cast

from engine.language import program as p
from engine.translator.expressions import Expressions, Value, name_of
from engine.translator.floats import MARGIN, ORDERINGS, estimated_reads, factors_of
from engine.translator.lookups import Lookup
from engine.translator.network import Network, is_costly
from engine.translator.planner import plan_step
from engine.translator.ranges import may_be_null, write_range
from engine.translator.source import Source, key_of, tuple_of
from engine.translator.terms import Term, attribute_of, signature
from engine.values.numbers import Number


class Reader(Expressions):
    """Conditions read members as `published`; actions read them as they are now, and are strict."""

    def __init__(
        self, source: Source, network: Network, *, published: bool = True, shares: bool = True
    ) -> None:
        super().__init__(source, strict=not published)
        self.network = network
        self.effects = network.effects
        self.published = published
        self._shares = shares and published

    def tick(self, *, before_loop: bool = False) -> None:
        self.network.mode.tick(self.source, before_loop=before_loop)

    def as_stored(self, node: p.Expression) -> str:
        """A member as its slot holds it, or a constant as a float."""
        if isinstance(node, p.Constant):
            return self.source.constant(float(cast(Number, node.value)))
        read = cast(p.Read, node)
        return f"{name_of(read.variable)}.{attribute_of(read, self.effects, published=self.published)}"

    def read(self, node: p.Read) -> Value:
        live = self.effects.is_live(node.variable.type, node.member)
        code = self.as_stored(node)
        if self.network.is_rough(node):
            exact = f"(decimal_of(digits_of({code})) if type({code}) is float else {code})"
            return Value(exact, nullable=True)
        if self.effects.grows_in_place(self.effects.slot(node.variable.type, node.member)):
            return Value(f"frozen({code})", nullable=True)
        return Value(code, nullable=True, plain=not live)

    def value(self, node: p.Expression) -> Value:
        compute = super().value
        if self.network.rough and (reads := estimated_reads(node)) and all(map(self.network.is_rough, reads)):
            return self._estimated(cast(p.Compare, node), reads, exact=self.flatten(compute(node)))
        if not self._shares or not (isinstance(node, p.HostCall) or self._is_shared(node)):
            return compute(node)
        term = Term(node, self.effects)
        with self.source.helper(*self._parameters(term)) as call:
            self.source.line(f"return {self.flatten(compute(node))}")
        return Value(self._remembered(term, call, self._facts(term)), nullable=True)

    def _estimated(self, node: p.Compare, reads: list[p.Read], exact: str) -> Value:
        left, right = [
            f" {getattr(side, 'operator', '')} ".join(map(self.as_stored, factors_of(side)))
            for side in (node.left, node.right)
        ]
        ratio = self.source.temporary()
        floats = " is ".join([*[f"type({self.as_stored(read)})" for read in reads], "float"])
        apart = f"not {1 - MARGIN} < ({ratio} := {left} / ({right})) < {1 + MARGIN}"
        estimate = f"{ratio} {ORDERINGS[node.operator]} 1.0"
        return Value(f"({estimate} if {floats} and {apart} else {exact})", nullable=True)

    def _is_shared(self, node: p.Expression) -> bool:
        return is_costly(node) and signature(node, self.effects) in self.network.shared

    def test(self, rule: p.Rule, term: Term) -> str:
        """One of a rule's tests, reported to the interceptor if that watches."""
        if not self.network.mode.watching:
            return self.holds(term.node)
        return self.holds(term.node, leaf=lambda node: self._observed(rule, node))

    def _observed(self, rule: p.Rule, node: p.Expression) -> Value:
        if isinstance(node, p.Compare):
            if not node.text:
                return self.value(node)
            left, right = self.sides(node, keep=True)
            result = self.flatten(self.compare(node, left._replace(guards=()), right))
            guards, shown = left.guards, f"{left.code}, {right.code}, {result}"
        else:
            name = self.source.temporary()
            guards, shown = (), f"({name} := {self.code(node)}), None, {name}"
        facts = tuple_of([name_of(v) for v in Term(node, self.effects).variables.values() if v.number])
        constant = self.source.constant
        return Value(
            f"observe(s, {constant(rule)}, {constant(node)}, {facts}, {shown})", guards, nullable=True
        )

    def over_facts(self, node: p.Range) -> Value:
        where = sorted([Term(test, self.effects) for test in node.where], key=lambda test: test.calls)
        step = plan_step(node.variable, where, published=self.published)
        lookup = Lookup(self, step)
        if value := lookup.kept_up(node):
            return value
        term = Term(node, self.effects)
        with self.source.helper(*self._parameters(term)) as call:
            facts = lookup.facts("oldest" if term.calls else None)
            write_range(self, node, facts, [test.node for test in step.residual])
        stops_early = node.function == "EXISTS" and (step.joined or step.bounds)
        if not stops_early and (self.published or not term.volatile):
            call = self._remembered(term, call, self._facts(term) if term.volatile else self._inputs(term))
        return Value(call, nullable=may_be_null(node))

    def key(self, parts: list[Term]) -> Value:
        """The key that a fact is filed under; one with a null part is not filed."""
        values = [self.solid(self.value(part.node)) for part in parts]
        return Value(key_of([v.code for v in values]), tuple(guard for v in values for guard in v.guards))

    def _remembered(self, term: Term, call: str, inputs: list[str]) -> str:
        source = self.source
        number = self.network.indexes.memo(term, published=self.published, strict=self.strict)
        with source.helper(*self._parameters(term)) as remembered:
            source.line(f"table = s.{'scratch' if term.volatile else 'memos'}[{source.constant(number)}]")
            source.line(f"key = {key_of(inputs)}")
            source.line("if key in table: return table[key]")
            if not term.calls:
                source.line("if len(table) >= MEMO_SIZE: table.clear()")
            source.line(f"found = table[key] = {call}")
            source.line("return found")
        return remembered

    def _facts(self, term: Term) -> list[str]:
        return [name_of(variable) for variable in term.variables.values()]

    def _parameters(self, term: Term) -> list[str]:
        return ["s", *self._facts(term)]

    def _inputs(self, term: Term) -> list[str]:
        """What a range takes from outside, so that facts which agree on it share one result."""
        found: dict[str, None] = {}
        stack = [term.node]
        while stack:
            node = stack.pop()
            owner = node.variable if isinstance(node, p.Read | p.Ancestor | p.Position) else node
            if not isinstance(owner, p.Variable):
                stack += p.operands(node)
            elif owner.number in term.variables:
                found[self.code(node)] = None
        return list(found)
