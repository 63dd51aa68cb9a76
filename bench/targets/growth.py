"""How time and memory follow the number of facts and rules."""

import gc
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from resource import RUSAGE_SELF, getrusage
from time import process_time

from bench.contest import US
from bench.targets import Rows, peak_bytes, seconds
from bench.targets.command import installed
from bench.workloads import allocate, decide, duplicates, exposure, join, settle, supply, zones
from engine.language.checker import check_text
from engine.ruleset import Ruleset

SESSION_RULES = """
FACT Account
  id: integer
  blocked: boolean DEFAULT false
FACT Payment
  account: integer
  amount: decimal
RULE "Block" IF SUM(Payment.amount FOR Payment WHERE Payment.account = Account.id) > 600
THEN Account.blocked = true
RULE "Free" IF Account.blocked AND COUNT(Payment WHERE Payment.account = Account.id) < 8
THEN Account.blocked = false
"""


def growth() -> Rows:
    for workload in (join, supply, duplicates, zones, exposure, settle, allocate):
        jobs = [partial(c.engines[US], c.requests[0]) for c in map(workload.contest, (10_000, 100_000))]
        yield _ten_times(f"{workload.__name__.rpartition('.')[2]}: ten times the facts", *jobs)
    texts = [decide.rules_text(decide.price_list(regions, 5, 40)) for regions in (5, 50)]
    yield _ten_times("compiling: ten times the rules", *[partial(_compile, text) for text in texts])
    yield "compiling 10,000 rules from text", f"{seconds(partial(_compile, texts[1])):.2f} s", "3 s"
    Ruleset.parse(texts[1]).run({})
    kept = seconds(lambda: Ruleset.parse(texts[1]).run({}))
    yield "a second load in one process, from its memory", f"{kept:.4f} s", "0.3 s"
    with installed() as command:
        (file := command.folder / "prices.rules").write_text(texts[1], encoding="utf-8")
        again = command.time("run", file, rounds=1).cpu
    yield "a second load in a new process: no cache on disk", f"{again:.2f} s, compiled again", "0.3 s"
    with ProcessPoolExecutor(1) as fresh:
        yield (
            "join on 1,000,000 facts, whole process",
            f"{fresh.submit(_million).result():,.0f} MB",
            "1,000 MB",
        )
    yield from _session()


def _ten_times(title: str, small: Callable[[], object], large: Callable[[], object]) -> tuple[str, str, str]:
    time, memory = seconds(large) / seconds(small, 5), peak_bytes(large) / peak_bytes(small)
    return title, f"{time:.1f}x time, {memory:.1f}x memory", "12x"


def _compile(text: str) -> None:
    Ruleset(check_text(text)).run({})


def _million() -> float:
    contest = join.contest(1_000_000)
    contest.engines[US](contest.requests[0])
    # Linux counts in kilobytes.
    return getrusage(RUSAGE_SELF).ru_maxrss / 1024


def _session() -> Rows:
    """A sliding window of 1,000 payments, fed and fired one at a time."""
    session = Ruleset.parse(SESSION_RULES).session()
    session.assert_fact({"Account": [{"id": number} for number in range(100)]})
    window: dict[int, object] = {}

    def feed(count: int) -> None:
        for number in range(count):
            if number % 1000 in window:
                session.retract(window[number % 1000])
            payment = {"account": number * number % 100, "amount": number % 120}
            window[number % 1000] = session.assert_fact("Payment", payment)
            session.fire()

    start = process_time()
    feed(20_000)
    yield "session: assert, retract and fire", f"{(process_time() - start) / 20_000 * 1e6:.0f} µs", ""
    tracemalloc.start()
    held = []
    for count in (5_000, 50_000):
        feed(count)
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0] / 1024)
    tracemalloc.stop()
    yield "session: memory, and 50,000 facts later", f"{held[0]:,.0f} KB, {held[1]:,.0f} KB", "no growth"
