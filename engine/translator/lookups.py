"""Code that finds facts, or totals of them, in the shared indexes."""

from typing import TYPE_CHECKING

from engine.language import program as p
from engine.language.types import Scalar
from engine.translator.expressions import Value, name_of
from engine.translator.planner import KeyPart, Step
from engine.translator.ranges import may_be_null
from engine.translator.source import key_of
from engine.translator.terms import FALSE, TRUE, Term

if TYPE_CHECKING:
    from engine.translator.reading import Reader

_ZERO = p.Constant(0, Scalar.INTEGER)
_ANSWERS = {"SUM": "{}.sum", "AVG": "{}.average()", "MIN": "{}.least()", "MAX": "{}.greatest()"}


class Lookup:
    """For one step of a join, or one range."""

    def __init__(self, reader: Reader, step: Step) -> None:
        self._reader = reader
        self._step = step
        self._key = sorted(step.key, key=lambda part: part.inner.signature(published=reader.published))
        self._stays = step.stays(reader.effects)
        self._live = any(part.inner.live for part in self._key)

    def facts(self, order: str | None = None) -> str:
        """At least the facts that pass the step's tests. With an `order`, rules may fire during the walk."""
        reader, step, bounds = self._reader, self._step, self._step.bounds
        newest = order == "newest"
        if self._live:
            found = self._in(self._passing_index(self._key), "()")
        elif bounds and (bounds.closed or not (step.joined or order)):
            ends = [reader.lenient().code(end.node) if end else "..." for end in (bounds.low, bounds.high)]
            question = "between" if len(bounds.inner) == 1 else "spanning"
            found = f"{self._bucket(values=bounds.inner)}.{question}({', '.join(ends)})"
        elif order is None:
            return self._bucket()
        elif self._stays:
            return f"reversed({self._bucket()})" if newest else self._bucket()
        else:
            return f"{self._aged_bucket()}.by_age({newest})"
        return f"sorted({found}, key=by_number, reverse={newest})" if order else found

    def size_in_order(self) -> str | None:
        """How many facts a walk in order would meet, where a bucket can say."""
        if self._live or (self._step.bounds and self._step.bounds.closed):
            return None
        return f"len({self._bucket() if self._stays else self._aged_bucket()})"

    def _aged_bucket(self) -> str:
        return self._bucket(values=[Term(_ZERO, self._reader.effects)])

    def kept_up(self, node: p.Range) -> Value | None:
        """A range's answer straight from an index, where that is possible and worth keeping up."""
        reader, step = self._reader, self._step
        tests, counts = step.residual, node.function in ("EXISTS", "COUNT", "ALL")
        value = [Term(node.value, reader.effects)] if node.value is not None else []
        if tests or value:
            if self._live or not self._is_worth_keeping(node, [*tests, *value]):
                return None
            if counts and node.value is not None:
                untrue = p.Not(p.Choice(node.value, TRUE, FALSE, node.type))
                tests, value = [*tests, Term(untrue, reader.effects)], []
        if not counts:
            bucket = self._bucket(tests, value, adds=node.function in ("SUM", "AVG"))
            answer = _ANSWERS[node.function].format(bucket)
            rounded = node.function == "SUM" and node.type is Scalar.DECIMAL
            return Value(f"plus({answer})" if rounded else answer, nullable=may_be_null(node))
        bucket = self._in(self._passing_index(self._key), "()") if self._live else self._bucket(tests)
        return Value(
            {"COUNT": "len({})", "EXISTS": "(not not {})", "ALL": "(not {})"}[node.function].format(bucket)
        )

    def _is_worth_keeping(self, node: p.Range, terms: list[Term]) -> bool:
        number, reader = node.variable.number, self._reader
        if any(term.live or not term.is_key_of(number) for term in terms):
            return False
        if node.function in ("EXISTS", "ALL"):
            # A loop over a few facts stops at the first that settles it.
            if self._step.joined:
                return False
        elif reader.strict and not isinstance(node.value, p.Read | None):
            # In an action, computing with a missing value must stop the run, which an index would hide.
            return False
        reads = [read for term in (*terms, *[part.inner for part in self._key]) for read in term.reads]
        return not reader.effects.is_fixed(node.variable.type, reads)

    def _bucket(
        self, tests: list[Term] | None = None, values: list[Term] | None = None, *, adds: bool = False
    ) -> str:
        index = self._reader.network.indexes.index(
            self._step.variable.type,
            [part.inner for part in self._key],
            tests or (),
            values or (),
            published=self._reader.published,
            adds=adds,
        )
        return self._in(f"s.{index.name}", "NO_FACTS" if index.answers else "()")

    def _in(self, table: str, nothing: str) -> str:
        key = [self._reader.lenient().code(part.outer.node) for part in self._key]
        return f"{table}.get({key_of(key)}, {nothing})" if key else table

    def _passing_index(self, parts: list[KeyPart]) -> str:
        """An index on SIDE EFFECTS members, good until the next block runs."""
        reader, variable = self._reader, self._step.variable
        source, indexes = reader.source, reader.network.indexes
        number = source.constant(
            indexes.memo_number((variable.type, *[part.inner.signature() for part in parts]))
        )
        with source.helper("s") as call:
            with source.block(f"if {number} not in s.scratch"):
                source.line(f"table = s.scratch[{number}]")
                key = reader.key([part.inner for part in parts])
                loop = f"for {name_of(variable)} in s.{indexes.index(variable.type).name}"
                with source.block(loop), source.when(key.guards):
                    source.line(f"table.setdefault({key.code}, []).append({name_of(variable)})")
            source.line(f"return s.scratch[{number}]")
        return call
