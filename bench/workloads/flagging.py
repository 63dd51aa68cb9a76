"""What the jobs that flag one record by many independent rules have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bench.contest import CLIPS, US, ZEN, Contest, Engine
from bench.peers import Clips
from engine.ruleset import Ruleset

type Record = dict[str, Any]


class Check(NamedTuple):
    ours: str
    clips: str
    holds: Callable[[Record], bool]


def flagging(
    members: Mapping[str, str], checks: Sequence[Check], records: list[Record], zen: Engine
) -> Contest:
    """The rules call the record `r`. The answer is the numbers of the checks that hold."""
    lines = [
        "FACT Record",
        *(f"  {name}: {kind}" for name, kind in members.items()),
        "  flags: list of integer",
    ]
    lines += [
        f'RULE "{at}" FOR r: Record IF {c.ours} THEN Append(r.flags, {at})' for at, c in enumerate(checks)
    ]
    run = Ruleset.parse(rules := "\n".join(lines)).run
    constructs = [
        "(defglobal ?*flags* = (create$))",
        *(f"(defrule r{at} {c.clips} => (bind ?*flags* ?*flags* {at}))" for at, c in enumerate(checks)),
        f"""(deffunction flag ({" ".join(f"?{name}" for name in members)}) (bind ?*flags* (create$))
            (bind ?record (assert (Record {"".join(f"({name} ?{name})" for name in members)})))
            (run) (retract ?record) ?*flags*)""",
    ]
    flag = Clips({"Record": " ".join(members)}, constructs).function("flag")
    engines: dict[str, Engine] = {
        US: lambda request: run(request).facts["Record"][0].get("flags", ()),
        CLIPS: lambda request: flag(*request["Record"].values()),
        ZEN: lambda request: zen(request["Record"]),
    }

    def is_right(request: Record, flags: Sequence[int]) -> bool:
        return sorted(flags) == [at for at, check in enumerate(checks) if check.holds(request["Record"])]

    return Contest([{"Record": record} for record in records], engines, is_right, rules)
