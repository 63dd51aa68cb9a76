"""Times Rulewright beside CLIPS and ZEN. A wrong answer from any engine stops the run.

Each figure is the least CPU time for one request, and the speed-up is over the faster peer.
"""

import platform
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from bench.contest import CLIPS, US, ZEN, Contest, WrongAnswer
from bench.targets.growth import growth
from bench.targets.kinds import kinds
from bench.targets.overheads import overheads
from bench.workloads import (
    allocate,
    chain,
    closure,
    decide,
    duplicates,
    exposure,
    invoice,
    join,
    manners,
    offers,
    settle,
    supply,
    update,
    zones,
)

WORKLOADS: dict[str, Callable[[], Contest]] = {
    "decide: one order, 10 rules": partial(decide.contest, 5, 2, 1),
    "decide: 1,000 rules": partial(decide.contest, 10, 5, 20),
    "decide: 10,000 rules": partial(decide.contest, 50, 5, 40),
    "decide: a table of 10 rows": partial(decide.contest, 5, 2, 1, as_table=True),
    "decide: a table of 10,000 rows": partial(decide.contest, 50, 5, 40, as_table=True),
    "chain: the loan example": chain.contest,
    "join: 100,000 orders, 20 rules": partial(join.contest, 100_000),
    "closure: 19,900 derived facts": partial(closure.contest, 200),
    "manners: 128 guests": partial(manners.contest, 128),
    "update: one fact 50,000 times": partial(update.contest, 50_000),
    "offers: 200 overlapping rules": partial(offers.contest, 200),
    "invoice: decimals, dates, text": invoice.contest,
    "supply: a join in a bad order": partial(supply.contest, 20_000),
    "duplicates: a self-join": partial(duplicates.contest, 20_000),
    "zones: an inequality join": partial(zones.contest, 10_000),
    "exposure: a sum under Updates": partial(exposure.contest, 20_000),
    "settle: many Retracts": partial(settle.contest, 20_000),
    "allocate: a shared budget": partial(allocate.contest, 10_000),
}
TARGETS = {each.__name__: each for each in (growth, kinds, overheads)}
KINDS = [*dict.fromkeys(title.partition(":")[0] for title in WORKLOADS), *TARGETS]
ENGINES = (US, CLIPS, ZEN)
ROW = "| {:<30} | {:>10} | {:>10} | {:>10} | {:>8} |"
TARGET_ROW = "| {:<46} | {:<30} | {:<9} |"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e6:,.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"


def main() -> None:
    parser = ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("kinds", nargs="*", choices=KINDS, help="the workloads to run (default: all)")
    parser.add_argument("--rounds", type=int, default=5, help="timings of each engine (default: 5)")
    options = parser.parse_args()
    peers = ", ".join(f"{package} {version(package)}" for package in ("clipspy", "zen-engine"))
    print(f"Python {platform.python_version()} on {platform.machine()}, {peers}\n")
    print(ROW.format("workload", *ENGINES, "speed-up"))
    print(ROW.format("---", *["---:"] * 4))
    for title, prepare in WORKLOADS.items():
        if title.startswith(tuple(options.kinds or KINDS)):
            contest = prepare()
            try:
                contest.check()
            except WrongAnswer as wrong:
                parser.exit(1, f"{title}: {wrong}\n")
            times = contest.time(max(1, options.rounds))
            lead = min(time for name, time in times.items() if name != US) / times[US]
            figures = [duration(times.get(name)) for name in ENGINES]
            print(ROW.format(title, *figures, f"{lead:.2f}x"), flush=True)
    print("\nEvery engine gave the right answers.\n")
    print(TARGET_ROW.format("measurement", "figure", "target"))
    print(TARGET_ROW.format(*["---"] * 3))
    for name, measure in TARGETS.items():
        for row in measure() if name in (options.kinds or KINDS) else ():
            print(TARGET_ROW.format(*row), flush=True)


if __name__ == "__main__":
    main()
