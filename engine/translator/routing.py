"""Generates the code that carries a change in one fact to the rules that it can affect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from engine.language import program as p
from engine.language.types import FactType, Scalar
from engine.translator.discrimination import Shape, Table, tables_for
from engine.translator.expressions import name_of
from engine.translator.indexes import Index
from engine.translator.network import Network, Watcher
from engine.translator.plans import Pattern
from engine.translator.reading import Reader
from engine.translator.source import Source, key_of
from engine.translator.terms import Term

# A fact meets this many rules without constant tests faster in line than in a loop.
MOST_TRIED_IN_LINE = 12


class Router:
    """Writes into a function in which the changed fact is `f`."""

    def __init__(self, source: Source, network: Network) -> None:
        self.source = source
        self.network = network

    def _reader(
        self, fact: str, nodes: Sequence[p.Expression], *, published: bool = True, shares: bool = False
    ) -> Reader:
        """A reader for expressions over one fact, whatever their rules called it."""
        names = {name_of(part) for part in p.walk(*nodes) if isinstance(part, p.Variable)}
        if names:
            self.source.line(f"{' = '.join(sorted(names))} = {fact}")
        reader = Reader(self.source, self.network, published=published, shares=shares)
        return reader.lenient()

    def _key(self, parts: list[Term], *, published: bool = True) -> tuple[tuple[str, ...], str]:
        key = self._reader("f", [part.node for part in parts], published=published).key(parts)
        return key.guards, key.code

    @contextmanager
    def _where_filed(self, index: Index) -> Iterator[tuple[str, str]]:
        """A block for the case that the fact belongs in the index, with its key and its value there."""
        nodes = [term.node for term in (*index.key, *index.tests, *index.values)]
        reader = self._reader("f", nodes, published=index.published)
        key, value = reader.key(index.key), reader.key(index.values)
        with self.source.when(
            [*key.guards, *[reader.holds(test.node) for test in index.tests], *value.guards]
        ):
            yield key.code, value.code if index.values else "None"

    def file(self, indexes: Sequence[Index], *, again: bool = False) -> None:
        """`again`, the fact may be in its bucket already, with another amount to add."""
        line = self.source.line
        for index in indexes:
            with self._where_filed(index) as (key, value):
                bucket = table = f"s.{index.name}"
                if index.key:
                    bucket = "bucket"
                    line(f"bucket = {table}.get(key := {key})")
                    line(f"if bucket is None: {index.new_bucket(bucket, f'{table}[key]')}")
                if index.adds:
                    if again:
                        line(_change_of_sum(index, bucket, "-", f"{bucket}.get(f, 0)"))
                    line(f"{bucket}[f] = amount = {value}")
                    line(_change_of_sum(index, bucket, "+", "amount"))
                    continue
                line(f"{bucket}.append(f)" if index.grows_only else f"{bucket}[f] = {value}")
                if index.answers:
                    line(f"if {bucket}.view is not None: {bucket}.view.add(({bucket}[f], f.number, f))")

    def unfile(self, indexes: Sequence[Index]) -> None:
        line = self.source.line
        for index in indexes:
            with self._where_filed(index) as (key, _):
                table = f"s.{index.name}"
                line(f"bucket = {table}[key := {key}]" if index.key else f"bucket = {table}")
                if index.adds:
                    line(_change_of_sum(index, "bucket", "-", "bucket[f]"))
                elif index.answers:
                    line("if bucket.view is not None: bucket.view.remove((bucket[f], f.number, f))")
                line("del bucket[f]")
                if index.key:
                    line(f"if not bucket: del {table}[key]")

    def drop_memos(self, changed: Sequence[str | FactType]) -> None:
        reading = self.network.indexes.memos_reading
        if memos := frozenset(number for each in changed for number in reading.get(each, ())):
            self.source.line(f"if s.memos: drop_memos(s, {self.source.constant(memos)})")

    def seed(self, patterns: Sequence[Pattern], fact: str = "f") -> None:
        """Hands the fact to those of the patterns whose early tests it passes."""
        groups: dict[Shape, list[Pattern]] = defaultdict(list)
        for pattern in patterns:
            groups[pattern.constraints.shape].append(pattern)
        tabled = []
        for (equal, ranged), group in groups.items():
            few = len(group) <= (1 if equal or ranged else MOST_TRIED_IN_LINE)
            if few and not any(map(self.network.is_rough, group[0].constraints.float_safe)):
                for pattern in group:
                    self._seed_one(pattern, fact)
            else:
                tabled += group
        if tabled:
            self._seed_by_tables(tabled, fact)

    def _seed_one(self, pattern: Pattern, fact: str) -> None:
        tests = [test.node for test in pattern.early_tests]
        reader = self._reader(fact, tests, shares=True)
        with self.source.when(map(reader.holds, tests)):
            self._write_seed(fact)
            self._write_push(self.source.constant(pattern.task))

    def _write_seed(self, fact: str) -> None:
        self.source.line(f"work = s.work; seed = ({fact}.number, {fact})")

    def _write_push(self, task: str) -> None:
        self.source.line(f"if {task} in work: heappush(work[{task}], seed)")
        self.source.line(f"else: work[{task}] = [seed]; heappush(s.agenda, {task})")

    def _seed_by_tables(self, patterns: Sequence[Pattern], fact: str) -> None:
        source = self.source
        rows = {pattern.task: pattern.constraints for pattern in patterns}
        subjects = {name: node for row in rows.values() for name, node in row.subjects.items()}
        reader = self._reader(fact, list(subjects.values()))
        values = {name: source.temporary() for name in subjects}
        floats = {name for name, node in subjects.items() if self.network.is_rough(node)}
        for name, node in subjects.items():
            source.line(f"{values[name]} = {reader.as_stored(node) if name in floats else reader.code(node)}")
        self._write_seed(fact)
        filters = {pattern.task: pattern.passes for pattern in patterns if pattern.passes}
        for filtered in (False, True):
            for table in tables_for(
                [(row, task) for task, row in rows.items() if (task in filters) == filtered]
            ):
                guards, tasks = self._look_up(table, values, floats)
                with source.when(guards), source.block(f"for task in {tasks}"):
                    if filtered:
                        source.line(f"if not {source.constant(filters)}[task](s, {fact}): continue")
                    self._write_push("task")

    def _look_up(self, table: Table, values: dict[str, str], floats: set[str]) -> tuple[list[str], str]:
        constant = self.source.constant
        if table.equal:
            key = key_of([values[name] for name in table.equal])
            guards, found = [f"(found := {constant(table.lookup)}.get({key}))"], "found"
        else:
            guards, found = [], constant(table.lookup[()])
        if table.ranged is None:
            return guards, found
        value = values[table.ranged]
        cuts = f"{found}[2 if type({value}) is float else 0]" if table.ranged in floats else f"{found}[0]"
        cell = " + ".join([f"{constant(bisect)}({cuts}, {value})" for bisect in table.bisects])
        return [*guards, f"{value} is not None"], f"{found}[1][{cell}]"

    def doubt(self, patterns: Sequence[Pattern], fact: str = "f") -> None:
        """Has the recorded matches that hold the fact checked at the end of the block."""
        if numbers := frozenset(pattern.number for pattern in patterns if pattern.plan.doubts):
            self.source.line(f"if {fact} in s.held: doubt(s, {fact}, {self.source.constant(numbers)})")

    def retest(self, patterns: Sequence[Pattern], attribute: str | None = None) -> None:
        """With `attribute`, that is all that changed."""
        self.seed([each for each in patterns if (each.rises_by(attribute) if attribute else each.rises)])
        self.doubt(patterns)

    def before_rise(self, attribute: str, sign: int, patterns: Sequence[Pattern]) -> str:
        """Names whether `new` helps the patterns. If so, the matches that fell meanwhile are dropped."""
        source, old = self.source, f"f.{attribute}"
        name = source.temporary()
        source.line(f"{name} = new is not None and ({old} is None or new {'>' if sign > 0 else '<'} {old})")
        if numbers := frozenset(pattern.number for pattern in patterns if pattern.plan.doubts):
            source.line(f"if {name} and f in s.held: drop_fallen(s, f, {source.constant(numbers)})")
        return name

    def outcome(self, tests: Sequence[Term]) -> str:
        """Names whether the fact passes the tests as it is now."""
        name, reader = self.source.temporary(), self._reader("f", [test.node for test in tests])
        self.source.line(f"{name} = {' and '.join([reader.holds(test.node) for test in tests])}")
        return name

    def tell(self, watchers: Sequence[Watcher], direction: int = 0, *, midway: bool = False) -> None:
        """`direction` is 1 where the fact came, -1 where it went, and 0 where it changed.

        `midway`, the fact is out of its indexes and no rule can be tested.
        """
        groups: dict[tuple[str, ...], list[Watcher]] = defaultdict(list)
        for watcher in watchers:
            index = watcher.index.name if watcher.index else ""
            groups[index, *[part.signature() for part in watcher.key]].append(watcher)
        for group in groups.values():
            seeds = [w.pattern for w in group if w.pattern.reseeded and _can_move(w, direction)]
            doubts = [w.pattern for w in group if w.pattern.plan.doubts and _can_move(w, -direction)]
            if not seeds and not doubts:
                continue
            first = group[0]
            guards, key = self._key(first.key)
            affected = f"s.{first.index.name}.get({key}, ())" if first.index else "(s.values,)"
            with self.source.when(guards), self.source.block(f"for other in {affected}"):
                quick = dict.fromkeys(each for each in (*seeds, *doubts) if each.quick_to_test)
                if midway or len(quick) > MOST_TRIED_IN_LINE:
                    quick = {}
                self.seed([each for each in seeds if each not in quick], "other")
                self.doubt([each for each in doubts if each not in quick], "other")
                for pattern in quick:
                    self._tell_if_news(pattern)

    def _tell_if_news(self, pattern: Pattern) -> None:
        """Tests the rule on `other` at once. Mostly nothing has changed, and that spares the agenda."""
        source, plan = self.source, pattern.plan
        reader, task = Reader(source, self.network), source.constant(plan.task)
        source.line(f"v0 = s.values; {name_of(pattern.variable)} = other")
        with source.block(f"if {' and '.join([reader.holds(test.node) for test in plan.tests])}"):
            if plan.can_rise:
                with source.when([f"({task}, other) not in s.matches"] * plan.remembers):
                    self._write_seed("other")
                    self._write_push(task)
        with source.block("else"):
            self.doubt([pattern], "other")


def _change_of_sum(index: Index, bucket: str, sign: str, amount: str) -> str:
    if index.values[0].node.type is Scalar.INTEGER:
        return f"{bucket}.sum {sign}= {amount}"
    return f"{bucket}.sum = {'exact_add' if sign == '+' else 'exact_subtract'}({bucket}.sum, {amount})"


def _can_move(watcher: Watcher, direction: int) -> bool:
    return watcher.pattern.plan.eager or watcher.sign * direction >= 0
