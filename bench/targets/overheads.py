"""What recording a run costs, and what starting the command costs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench.targets import Rows, seconds
from bench.targets.command import installed
from bench.workloads import chain, join, offers
from engine.ruleset import Ruleset
from engine.tracing.events import Level
from engine.tracing.recorder import Recorder

LOAN = Path(__file__).parents[2] / "examples" / "loan"


def overheads() -> Rows:
    for name, contest in (
        ("chain", chain.contest()),
        ("offers", offers.contest(200)),
        ("join", join.contest(20_000)),
    ):
        ruleset = Ruleset.parse(contest.rules)
        untraced, traced = (
            seconds(partial(_run_all, ruleset, contest.requests, on), 3) for on in (False, True)
        )
        yield f"{name}: recording firings and fact activity", f"{traced / untraced:.1f}x the time", "3x"
    with installed() as command:
        _, cpu, wall = command.time("run", LOAN / "loan.rules", *LOAN.glob("approved/*.xml"), rounds=10)
    yield (
        "rulewright run on the loan, whole process",
        f"{wall * 1e3:.0f} ms, {cpu * 1e3:.0f} ms of CPU",
        "150 ms",
    )


def _run_all(ruleset: Ruleset, requests: Sequence[object], recorded: bool) -> None:
    for request in requests:
        ruleset.run(request, interceptor=Recorder(ruleset.program, Level.FIRINGS) if recorded else None)
