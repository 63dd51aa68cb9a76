"""Expressions as they read working memory: members from slots, ranges from indexes, repeats from memos."""

from engine.language import program as p
from engine.translator.expressions import Expressions, Value, name_of
from engine.translator.network import Network, is_costly
from engine.translator.planner import KeyPart, Step, find_key
from engine.translator.ranges import may_be_null, write_range
from engine.translator.source import Source, key_of, tuple_of
from engine.translator.terms import Term, attribute_of, signature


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

    def tick(self) -> None:
        self.network.mode.tick(self.source)

    def read(self, node: p.Read) -> Value:
        attribute = attribute_of(node, self.effects, published=self.published)
        live = self.effects.is_live(node.variable.type, node.member)
        return Value(f"{name_of(node.variable)}.{attribute}", nullable=True, plain=not live)

    def value(self, node: p.Expression) -> Value:
        compute = super().value
        if not self._shares or not (isinstance(node, p.HostCall) or self._is_shared(node)):
            return compute(node)
        term = Term(node, self.effects)
        with self.source.helper(*self._parameters(term)) as call:
            self.source.line(f"return {self.flatten(compute(node))}")
        return Value(self._remembered(term, call, self._facts(term)), nullable=True)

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
        step = Step(node.variable, find_key(node.variable.number, where, live=self.published), where)
        if not step.residual and node.function in ("EXISTS", "COUNT"):
            count = f"len({self.bucket(step)})"
            return Value(count if node.function == "COUNT" else f"({count} > 0)")
        term = Term(node, self.effects)
        with self.source.helper(*self._parameters(term)) as call:
            facts = self.bucket(step, "oldest" if term.calls else None)
            write_range(self, node, facts, [test.node for test in step.residual])
        stops_early = node.value is None and node.function == "EXISTS" and step.joined
        if not stops_early and (self.published or not term.volatile):
            call = self._remembered(term, call, self._facts(term) if term.volatile else self._inputs(term))
        return Value(call, nullable=may_be_null(node))

    def bucket(self, step: Step, order: str | None = None) -> str:
        """The facts that a step's key finds. With an `order`, they may be walked while rules fire."""
        parts = sorted(step.key, key=lambda part: part.inner.signature(published=self.published))
        owner = step.variable.type
        if any(part.inner.live for part in parts):
            table, in_order = self._passing_index(step, parts), False
        else:
            index = self.network.indexes.index(
                owner, [part.inner for part in parts], published=self.published
            )
            table, in_order = f"s.{index.name}", index.grows_only
        if parts:
            table += f".get({key_of([self.lenient().code(part.outer.node) for part in parts])}, ())"
        if order is None:
            return table
        if in_order:
            return table if order == "oldest" else f"reversed({table})"
        return f"sorted({table}, key=by_number, reverse={order == 'newest'})"

    def key(self, parts: list[Term]) -> Value:
        """The key that a fact is filed under; one with a null part is not filed."""
        values = [self.solid(self.value(part.node)) for part in parts]
        return Value(key_of([v.code for v in values]), tuple(guard for v in values for guard in v.guards))

    def _passing_index(self, step: Step, parts: list[KeyPart]) -> str:
        """An index on SIDE EFFECTS members, good until the next block runs."""
        source, indexes, owner = self.source, self.network.indexes, step.variable.type
        number = source.constant(indexes.memo_number((owner, *[part.inner.signature() for part in parts])))
        with source.helper("s") as call:
            with source.block(f"if {number} not in s.scratch"):
                source.line(f"table = s.scratch[{number}]")
                key = self.key([part.inner for part in parts])
                loop = f"for {name_of(step.variable)} in s.{indexes.index(owner).name}"
                with source.block(loop), source.when(key.guards):
                    source.line(f"table.setdefault({key.code}, []).append({name_of(step.variable)})")
            source.line(f"return s.scratch[{number}]")
        return call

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
