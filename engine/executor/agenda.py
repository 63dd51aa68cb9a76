"""The agenda: numbered tasks, of which the lowest with anything to do runs next.

After a block, eager rules join their seeds, matches in doubt are revised, and a Halt takes effect. Then come
the rules in firing order, each with its joins just ahead of it.
"""

from collections import Counter
from collections.abc import Generator, Iterator
from heapq import heappop, heappush
from itertools import islice
from typing import Any, NoReturn

from engine.errors import LimitError, LoopError, RunError
from engine.executor.limits import DefaultGuard
from engine.executor.state import State
from engine.facts.convert import Unfit

FIRST_EAGER_TASK = -(2**29)
REVISE = 0
HALT = 1
FIRST_TASK = 2

LEAST_LIMIT = 100_000
FIRINGS_PER_FACT = 100
# More input facts than this, like a LIMIT over the least, widen the default limits in proportion.
USUAL_FACTS = 20_000
_FIRINGS_BETWEEN_CHECKS = 256
_RECENT_FIRINGS = 1000
_RULES_NAMED = 10


class _Halted(Exception):
    pass


def fire(s: State, limit: int | None, input_facts: int) -> None:
    s.given, s.checkpoint = input_facts, _FIRINGS_BETWEEN_CHECKS
    if limit is not None:
        s.limit, s.checkpoint = limit, min(limit, _FIRINGS_BETWEEN_CHECKS)
    agenda, work, tasks = s.agenda, s.work, s.tasks
    try:
        while agenda:
            task = agenda[0]
            tasks[task](s, work[task])
    except _Halted:
        s.halted = True
    except LoopError:
        raise
    except MemoryError:
        rule = s.rules[task].rule.name if task in s.rules else None
        raise LimitError("The run was stopped, because there is no more memory.", rule) from None
    except (RunError, Unfit) as error:
        kind = type(error) if isinstance(error, RunError) else RunError
        raise kind(str(error), s.rules[task].rule.name if task in s.rules else None) from error.__cause__


def schedule(s: State, task: int, entry: object) -> None:
    if task in s.work:
        heappush(s.work[task], entry)
    else:
        s.work[task] = [entry]
        heappush(s.agenda, task)


def advance(queue: list[Any], stream: Iterator[tuple[Any, ...]], size: int = 1) -> None:
    """Moves a stream's next matches to the queue, twice as many each time, and marks where it goes on."""
    batch = list(islice(stream, size))
    for entry in batch:
        heappush(queue, entry)
    if len(batch) == size:
        heappush(queue, (*batch[-1], id(stream), stream, 2 * size))


def restart(s: State, seed: object, queue: list[Any], stream: Generator[tuple[Any, ...]]) -> None:
    """A seed's new stream finds all that its last one had left."""
    if seed in s.streams:
        s.streams[seed].close()
    s.streams[seed] = stream
    advance(queue, stream)


def revise_later(s: State) -> None:
    if REVISE not in s.work:
        schedule(s, REVISE, None)


def halt(s: State) -> None:
    if HALT not in s.work:
        schedule(s, HALT, None)


def stop(s: State, _: list[Any]) -> NoReturn:
    del s.work[heappop(s.agenda)]
    raise _Halted


def check_limits(s: State) -> int:
    """Gives the ticks until the next check."""
    if s.guard is None:
        s.guard = DefaultGuard(max(1, s.given / USUAL_FACTS, (s.limit or 0) / LEAST_LIMIT))
    return s.guard.check(s.count)


def pass_checkpoint(s: State, due: str) -> None:
    limit = max(LEAST_LIMIT, s.given * FIRINGS_PER_FACT) if s.limit is None else s.limit
    if len(s.fired) >= limit:
        _stop_loop(s, due, limit)
    s.checkpoint = min(limit, len(s.fired) + _FIRINGS_BETWEEN_CHECKS)
    check_limits(s)


def _stop_loop(s: State, due: str, limit: int) -> NoReturn:
    recent = Counter([*s.fired[len(s.fired) // 2 :][-_RECENT_FIRINGS:], due])
    names = ", ".join(f'"{name}"' for name, _ in recent.most_common(_RULES_NAMED))
    more = f" and {len(recent) - _RULES_NAMED} more" if len(recent) > _RULES_NAMED else ""
    raise LoopError(
        f"The run was stopped at its limit of {limit:,} firings. Still firing: {names}{more}. "
        "Look for an Update or Assert that refreshes its own rule, or raise the limit with LIMIT n FIRINGS."
    )
