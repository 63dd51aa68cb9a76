"""What recording a run costs, and what starting the command costs."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from timeit import repeat

from bench.targets import Rows, seconds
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
    command = [sys.executable, "-m", "rulewright", "run", LOAN / "loan.rules", *LOAN.glob("approved/*.xml")]
    least = min(
        repeat(partial(subprocess.run, command, check=True, capture_output=True), number=1, repeat=10)
    )
    yield "rulewright run on the loan, wall clock", f"{least * 1000:.0f} ms", "150 ms"


def _run_all(ruleset: Ruleset, requests: list[object], recorded: bool) -> None:
    for request in requests:
        ruleset.run(request, interceptor=Recorder(ruleset.program, Level.FIRINGS) if recorded else None)
