"""Generates the functions that find a rule's matches, and the one that tests a match again."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from engine.language import program as p
from engine.translator.expressions import name_of
from engine.translator.lookups import Lookup
from engine.translator.network import Network
from engine.translator.plans import Pattern, RulePlan
from engine.translator.reading import Reader
from engine.translator.source import Module, Source, tuple_of
from engine.translator.terms import Term

# Below this, finding all matches costs less than taking them one at a time.
FEW_COMBINATIONS = 200


def carried_names(plan: RulePlan) -> list[str]:
    return [name_of(variable) for variable in plan.carried]


def still_true(reader: Reader, variables: Iterable[p.Variable], tests: Iterable[Term]) -> list[str]:
    """The part of an earlier finding that may no longer be so."""
    alive = [f"{name_of(v)}.alive" for v in variables if reader.effects.may_retract(v.type)]
    return alive + [reader.holds(test.node) for test in tests if test.can_fall]


def seed_tests(reader: Reader, pattern: Pattern) -> list[str]:
    due = [test for test in pattern.join.seed_tests if test.can_fall or test not in pattern.early_tests]
    return still_true(reader, [pattern.variable], ()) + [reader.test(pattern.plan.rule, test) for test in due]


def build_filter(pattern: Pattern, network: Network, module: Module) -> Any:
    source = Source("s", name_of(pattern.variable))
    reader = Reader(source, network)
    reader.tick()
    source.line(f"return {' and '.join([reader.holds(test.node) for test in pattern.filters])}")
    return source.build(module)


def build_join(pattern: Pattern, network: Network, module: Module) -> Any:
    """The task that turns a pattern's seeds into entries of its rule's queue."""
    plan, source = pattern.plan, Source("s", "seeds")
    task = source.constant(plan.task)
    source.line("work = s.work")
    source.line("del work[heappop(s.agenda)]")
    if plan.volatile:
        source.line("revise_later(s)")
    if not plan.eager:
        source.line(f"queue = work.get({task}, [])")
    if 0 in plan.patterns:
        source.line("v0 = s.values")
    write_join(Reader(source, network), pattern)
    if not plan.eager:
        source.line(f"if queue and {task} not in work: work[{task}] = queue; heappush(s.agenda, {task})")
    return source.build(module)


def write_join(reader: Reader, pattern: Pattern) -> None:
    """From `seeds` to the heap `queue`."""
    source, plan, seed = reader.source, pattern.plan, name_of(pattern.variable)
    with _each_seed(reader, pattern):
        if pattern.lazy:
            known = dict.fromkeys([seed, "v0"] if 0 in plan.patterns else [seed])
            with source.helper("s", *known) as stream:
                _write_loops(reader, pattern, f"yield {_entry(plan)}", waits=True)
            _write_start(reader, pattern, stream)
        elif plan.eager:
            match = tuple_of([source.constant(plan.task), *carried_names(plan)])
            _write_loops(reader, pattern, f"confirm(s, {match})")
        else:
            _write_loops(reader, pattern, f"heappush(queue, {_entry(plan)})")


def _write_start(reader: Reader, pattern: Pattern, stream: str) -> None:
    source, steps = reader.source, pattern.join.steps
    size = Lookup(reader, steps[0]).size_in_order() if len(steps) == 1 else None
    if size or all(step.variable.type.rows is None for step in steps):
        with source.block(f"if {size or 's.count'} < {int(FEW_COMBINATIONS ** (1 / max(2, len(steps))))}"):
            _write_loops(reader, pattern, f"heappush(queue, {_entry(pattern.plan)})")
            source.line("continue")
    if pattern.restarts:
        source.line(
            f"restart(s, ({source.constant(pattern.number)}, {name_of(pattern.variable)}), queue, {stream})"
        )
    else:
        source.line(f"advance(queue, {stream})")


def _entry(plan: RulePlan) -> str:
    sign = "-" if plan.newest_first else ""
    names = carried_names(plan)
    return tuple_of([f"{sign}{name}.number" for name in names] + names)


def _write_loops(reader: Reader, pattern: Pattern, innermost: str, *, waits: bool = False) -> None:
    with _loops(reader, pattern, waits=waits):
        reader.source.line(innermost)


@contextmanager
def _loops(reader: Reader, pattern: Pattern, *, waits: bool) -> Iterator[None]:
    """With `waits`, rules fire between one match and the next."""
    source, plan, steps = reader.source, pattern.plan, pattern.join.steps
    order = ("newest" if plan.newest_first else "oldest") if pattern.lazy else None
    for step in steps:
        reader.tick(before_loop=True)
        source.open(f"for {name_of(step.variable)} in {Lookup(reader, step).facts(order)}")
        reader.tick()
        tests = step.tests if reader.network.mode.watching else step.residual
        source.unless([reader.test(plan.rule, test) for test in tests], "continue")
    yield
    for depth in reversed(range(len(steps))):
        if waits:
            # Leave a loop whose outer facts no longer match.
            variables = [pattern.variable, *[step.variable for step in steps[:depth]]]
            tests = [*pattern.join.seed_tests, *[test for step in steps[:depth] for test in step.tests]]
            source.unless(still_true(reader, variables, [t for t in tests if not t.ranges]), "break")
        source.close()


@contextmanager
def each_match(reader: Reader, pattern: Pattern) -> Iterator[None]:
    """Loops over the matches of `seeds` in firing order, for a rule that `walks`."""
    with _each_seed(reader, pattern), _loops(reader, pattern, waits=True):
        yield


@contextmanager
def _each_seed(reader: Reader, pattern: Pattern) -> Iterator[None]:
    """Seeds that only came with the input are in order already."""
    source = reader.source
    if pattern.reseeded:
        source.line("if len(seeds) > 1: seeds = sorted(set(seeds))")
    with source.block(f"for _, {name_of(pattern.variable)} in seeds"):
        reader.tick()
        source.unless(seed_tests(reader, pattern), "continue")
        yield


def is_quick_to_test(plan: RulePlan, network: Network) -> bool:
    reader = Reader(Source(), network)
    for test in plan.tests:
        reader.holds(test.node)
    return not reader.source.has_helpers


def build_recheck(plan: RulePlan, network: Network, module: Module) -> Any:
    """Whether a match that has fired is still true."""
    source = Source("s", "key")
    source.line("v0 = s.values")
    source.line(f"_, {', '.join(carried_names(plan))} = key")
    source.line(f"return {' and '.join(still_true(Reader(source, network), (), plan.tests))}")
    return source.build(module)
