"""What the jobs that derive many facts from many have in common."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from bench.contest import CLIPS, US, Contest
from bench.drools import in_bulk
from bench.peers import Clips, Rows
from engine.ruleset import Ruleset


def rows_are(expected: Iterable[tuple[int, ...]], *members: str) -> Callable[[Rows], bool]:
    """In any order."""
    wanted = Counter(expected)
    return lambda found: Counter(tuple(row[member] for member in members) for row in found) == wanted


def deriving(
    facts: Mapping[str, Rows],
    wanted: str,
    is_right: Callable[[Rows], bool],
    *,
    types: Mapping[str, str],
    rules: str,
    clips_rules: list[str],
    java: str = "",
    java_arguments: Iterable[object] = (),
) -> Contest:
    """`types` gives each one's members, all integers. The answer is the facts of the `wanted` type.

    `java` names the class that has the rules for Drools.
    """
    declarations = "".join(
        f"FACT {name}\n" + "".join(f"  {member}: integer\n" for member in members.split())
        for name, members in types.items()
    )
    run = Ruleset.parse(rules := declarations + rules).run
    peer = Clips(types, clips_rules)
    engines = {US: lambda given: run(given).facts[wanted], CLIPS: lambda given: peer.derive(given, wanted)}
    drools = partial(in_bulk, java, types, wanted, *java_arguments) if java else None
    return Contest([facts], engines, lambda _, answer: is_right(answer), rules, drools)
