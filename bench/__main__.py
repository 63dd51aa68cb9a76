"""Times Rulewright beside CLIPS, ZEN and, where Java is installed, Drools. A wrong answer stops the run.

Each figure is the least CPU time for one request. A speed-up above 1 means that Rulewright is faster.
"""

import platform
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

from bench import drools
from bench.commands import other_commands
from bench.contest import CLIPS, DROOLS, US, ZEN, WrongAnswer
from bench.interfaces import compare_interfaces
from bench.report import Table, duration
from bench.targets.growth import growth
from bench.targets.hints import hints
from bench.targets.kinds import kinds
from bench.targets.overheads import overheads
from bench.workloads.catalogue import WORKLOADS, name_of, race

TARGETS = {each.__name__: each for each in (growth, kinds, hints, overheads)}
KINDS = [*dict.fromkeys(map(name_of, WORKLOADS)), "interfaces", *TARGETS]
ENGINES = (US, CLIPS, ZEN, DROOLS)


def speed_up(times: dict[str, float], *peers: str) -> str:
    """Over the fastest of these peers."""
    theirs = [times[peer] for peer in peers if peer in times]
    return f"{min(theirs) / times[US]:.2f}x" if theirs else "-"


def compare(titles: list[str], rounds: int) -> None:
    peers = ", ".join(f"{package} {version(package)}" for package in ("clipspy", "zen-engine"))
    lacking = drools.lacking()
    java = f". Drools is left out: it needs {lacking}." if lacking else f", Drools {drools.version()}"
    print(f"Python {platform.python_version()} on {platform.machine()}, {peers}{java}\n")
    table = Table({"workload": -30} | dict.fromkeys(ENGINES, 10) | {"over CLIPS, ZEN": 15, "over Drools": 11})
    for title in titles:
        # A JVM that has run other rules has compiled Drools for those, and is slower.
        with ProcessPoolExecutor(1) as fresh:
            try:
                times = fresh.submit(race, title, rounds, with_drools=not lacking).result()
            except WrongAnswer as wrong:
                raise SystemExit(f"{title}: {wrong}") from None
        figures = [duration(times.get(name)) for name in ENGINES]
        table.row(title, *figures, speed_up(times, CLIPS, ZEN), speed_up(times, DROOLS))
    print("\nEvery engine gave the right answers.\n")


def main() -> None:
    parser = ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog=other_commands(),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "kinds", nargs="*", choices=KINDS, metavar="NAME", help="any of %(choices)s (default: all)"
    )
    parser.add_argument("--rounds", type=int, default=5, help="timings of each engine (default: 5)")
    options = parser.parse_args()
    chosen = options.kinds or KINDS
    rounds = max(1, options.rounds)
    if titles := [title for title in WORKLOADS if name_of(title) in chosen]:
        compare(titles, rounds)
    if "interfaces" in chosen:
        compare_interfaces(rounds)
    if measures := [measure for name, measure in TARGETS.items() if name in chosen]:
        table = Table({"measurement": -52, "figure": -30, "target": -9})
        for measure in measures:
            for row in measure():
                table.row(*row)


if __name__ == "__main__":
    main()
