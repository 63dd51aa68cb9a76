"""Every name that generated code can use."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from heapq import heappop, heappush
from typing import Any, NoReturn

import msgspec

from engine.errors import RunError
from engine.executor import agenda, host, matches, memory
from engine.executor.buckets import NO_FACTS, Bucket
from engine.executor.state import State
from engine.facts import json_facts
from engine.facts.convert import Unfit, iso_date, plain
from engine.language.program import Expression, Rule
from engine.values import numbers, text

# Results kept for one shared test or aggregate, before they are all dropped.
MEMO_SIZE = 100_000
MAX_ITEMS = 1_000_000


def fail(message: str) -> NoReturn:
    raise RunError(message)


def appended(items: Sequence[object] | None, item: object) -> tuple[object, ...]:
    if not items:
        return (item,)
    if len(items) >= MAX_ITEMS:
        fail(f"a list grew past {MAX_ITEMS:,} items.")
    return (*items, item)


def bounded_number(number: numbers.Number | None) -> numbers.Number | None:
    # Comparing a Decimal with so large an int is slow.
    if isinstance(number, Decimal) and number.adjusted() < numbers.MAX_DIGITS:
        return number
    if number is not None and not numbers.fits(number):
        fail(f"a number grew past {numbers.MAX_DIGITS} digits.")
    return number


def observe(
    s: State,
    rule: Rule,
    test: Expression,
    facts: Sequence[Any],
    left: object,
    right: object,
    result: bool | None,
) -> bool | None:
    if s.interceptor is not None:
        s.interceptor.condition_evaluated(rule, test, facts, left, right, result)
    return result


_BY_OWN_NAME: list[Any] = [
    *(
        Bucket,
        Unfit,
        defaultdict,
        heappop,
        heappush,
        iso_date,
        plain,
        fail,
        appended,
        bounded_number,
        observe,
    ),
    *(agenda.advance, agenda.restart, agenda.halt, agenda.revise_later),
    *(agenda.check_limits, agenda.pass_checkpoint),
    *(host.call_function, host.call_method, host.perform_action, host.perform_method),
    *(
        matches.confirm,
        matches.doubt,
        matches.drop_fallen,
        matches.refresh,
        matches.release,
        matches.remember,
    ),
    *(
        matches.take_lock,
        matches.lift_locks,
        memory.at,
        memory.frozen,
        memory.drop_memos,
        memory.retract_all,
    ),
    *(json_facts.as_list, json_facts.own_copy, json_facts.own_tree, json_facts.an_object),
    *(numbers.average, numbers.remainder, numbers.total, numbers.CONTEXT.plus, text.matches),
    *(numbers.CONTEXT.add, numbers.CONTEXT.subtract, numbers.CONTEXT.multiply, numbers.CONTEXT.divide),
]
NAMES = {each.__name__: each for each in _BY_OWN_NAME} | {
    "by_number": memory.by_number,
    "MEMO_SIZE": MEMO_SIZE,
    "MAX_ITEMS": MAX_ITEMS,
    "exact_add": numbers.EXACT.add,
    "exact_subtract": numbers.EXACT.subtract,
    "NO_FACTS": NO_FACTS,
    # Together they do what Decimal(repr(x)) does, in two thirds of the time.
    "digits_of": msgspec.json.Encoder().encode,
    "decimal_of": msgspec.json.Decoder(Decimal).decode,
}
