"""Which matches have fired or are waiting, for the rules that could find the same match twice."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop
from typing import Any

from engine.executor.agenda import revise_later, schedule
from engine.executor.memory import Fact
from engine.executor.state import Lock, Match, State


def remember(s: State, match: Match, fired: bool | None) -> None:
    s.matches[match] = fired
    for pattern, place in s.rules[match[0]].holders:
        fact = match[place] if place else s.values
        if fact not in s.held:
            s.held[fact] = defaultdict(dict)
        s.held[fact][pattern][match] = None


def _forget(s: State, match: Match) -> None:
    if s.matches.pop(match) is False:
        _report(s, match, added=False)
    s.doubted.pop(match, None)
    for pattern, place in s.rules[match[0]].holders:
        del s.held[match[place] if place else s.values][pattern][match]


def _enqueue(s: State, match: Match) -> None:
    task, *facts = match
    sign = -1 if s.rules[task].newest_first else 1
    schedule(s, task, (*[sign * fact.number for fact in facts], *facts))


def _report(s: State, match: Match, *, added: bool) -> None:
    if s.watching and s.interceptor is not None:
        rule = s.rules[match[0]].rule
        s.interceptor.agenda_changed(added, rule, match[1:] if rule.bindings else ())


def confirm(s: State, match: Match) -> None:
    """An eager rule found the match true."""
    if match in s.matches:
        s.doubted.pop(match, None)
    elif s.rules[match[0]].rule.group is not None and (lock := _lock_of(s, match)) in s.locks:
        remember(s, match, None)
        s.locks[lock][match] = None
    else:
        remember(s, match, False)
        _enqueue(s, match)
        _report(s, match, added=True)


def doubt(s: State, fact: Fact, patterns: frozenset[int]) -> None:
    held = s.held[fact]
    for pattern in held.keys() & patterns:
        s.doubted.update(held[pattern])
    if s.doubted:
        revise_later(s)


def revise(s: State, _: list[Any]) -> None:
    """Ends a block: drops the matches that it made false. An eager rule has confirmed the others by now."""
    del s.work[heappop(s.agenda)]
    s.scratch.clear()
    _drop_untrue(s, s.doubted)
    s.doubted.clear()
    while s.new_locks:
        _keep_out_rivals(s, s.new_locks.pop())


def drop_fallen(s: State, fact: Fact, patterns: frozenset[int]) -> None:
    held = s.held[fact]
    for pattern in held.keys() & patterns:
        _drop_untrue(s, held[pattern])


def _drop_untrue(s: State, matches: Iterable[Match]) -> None:
    for match in list(matches):
        still_true = s.rules[match[0]].still_true
        if still_true is None or not still_true(s, match):
            _forget(s, match)


def refresh(s: State, fact: Fact, patterns: frozenset[int]) -> None:
    """Lets fired matches fire again. An eager rule finds its own again; the others need no new search."""
    held = s.held[fact]
    for pattern in held.keys() & patterns:
        for match in list(held[pattern]):
            if s.matches[match]:
                _forget(s, match)
                if not s.rules[match[0]].eager:
                    _enqueue(s, match)


def release(s: State, fact: Fact) -> None:
    """Forgets a retracted fact's matches."""
    for matches in s.held[fact].values():
        for match in list(matches):
            _forget(s, match)
    del s.held[fact]


def _lock_of(s: State, match: Match) -> Lock:
    compiled = s.rules[match[0]]
    return (compiled.rule.group, *[match[place] for place in compiled.lock_places])


def take_lock(s: State, match: Match) -> bool:
    """Whether the match is the first of its group to fire for its facts."""
    lock = _lock_of(s, match)
    if lock in s.locks:
        _keep_out(s, lock, match)
        return False
    s.locks[lock] = {}
    for fact in lock[1:]:
        s.locked[fact][lock] = None
    if s.watching:
        s.new_locks.append(lock)
        revise_later(s)
    return True


def _keep_out(s: State, lock: Lock, match: Match) -> None:
    s.locks[lock][match] = None
    if s.matches.get(match) is False:
        s.matches[match] = None
        _report(s, match, added=False)


def _keep_out_rivals(s: State, lock: Lock) -> None:
    """So that whoever watches the agenda sees them leave with the firing that beat them."""
    for task in s.groups[lock[0]] if lock in s.locks else ():
        by_place = dict(zip(s.rules[task].lock_places, lock[1:], strict=True))
        match = (task, *([by_place[place] for place in sorted(by_place)] or [s.values]))
        if s.matches.get(match) is False:
            _keep_out(s, lock, match)


def lift_locks(s: State, fact: Fact) -> None:
    for lock in s.locked.pop(fact):
        for other in lock[1:]:
            s.locked.get(other, {}).pop(lock, None)
        for match in s.locks.pop(lock):
            if s.matches.get(match, True) is None:
                s.matches[match] = False
                _report(s, match, added=True)
            _enqueue(s, match)
