"""What the monitor's benchmark measures, each against its target."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import count as counting
from statistics import median
from time import perf_counter, process_time

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from bench.monitor_data import fill, loan_facts, order_facts, published, stored
from composer.models import Ruleset
from composer.services import compiled
from engine.tracing.events import Level
from engine.tracing.packing import unpack_trace
from engine.tracing.recording import record
from tracking.execution import execute
from tracking.inspection import forget_runs
from tracking.models import Run

RECORDINGS = 500
LINES = 26_310

# What was measured, the figure, its unit, and the target where there is one.
type Figure = tuple[str, float, str, float | None]


def report(runs: int) -> bool:
    """Prints the figures, and tells whether all meet their targets."""
    user, _ = User.objects.get_or_create(username="bench", is_superuser=True)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    loan = published("loan", user)
    fill(loan, runs)
    print(f"{Run.objects.count():,} runs are stored.\n")
    met = True
    for figures in (_lists(client), _recording(loan), _long_run(client, published("order", user))):
        for name, value, unit, target in figures:
            verdict = "" if target is None else f"{'under' if value < target else 'NOT under'} {target:g}"
            met &= target is None or value < target
            print(f"{name:<62}{value:>9.{2 if value < 10 else 0}f} {unit:<3} {verdict}", flush=True)
    return met


def _milliseconds(
    work: Callable[[], object], times: int = 1, clock: Callable[[], float] = process_time
) -> float:
    def once() -> float:
        start = clock()
        for _ in range(times):
            work()
        return (clock() - start) * 1000 / times

    work()
    return median(once() for _ in range(5))


def _page(client: Client, address: str) -> float:
    def load() -> None:
        forget_runs()
        assert client.get(address).status_code == 200

    return _milliseconds(load)


def _lists(client: Client) -> Iterator[Figure]:
    month_ago = f"{timezone.now() - timedelta(30):%Y-%m-%dT%H:%M}"
    for name, query in {
        "all runs": "",
        "by ruleset": "ruleset=loan",
        "by outcome (1% match)": "outcome=refused",
        "by outcome (none match)": "outcome=halted",
        "by version (none match)": "ruleset=loan&version=draft",
        "by time": f"until={month_ago}",
        "by rule fired": "rule=Evaluate+income",
        "by rule fired and outcome (none match)": "ruleset=loan&rule=Evaluate+income&outcome=error",
        "by correlation id": "correlation_id=application-77",
        "by all six": "ruleset=loan&version=1&outcome=completed&rule=Evaluate+income"
        f"&correlation_id=application-77&until={month_ago}",
    }.items():
        yield f"List of runs, {name}", _page(client, f"/runs/?{query}"), "ms", 300
    for days in (1, 7, 90):
        yield f"Dashboard, {days} days", _page(client, f"/rulesets/loan/dashboard/?days={days}"), "ms", 300
    yield "Tuning", _page(client, "/rulesets/loan/tuning/"), "ms", None


def _recording(loan: Ruleset) -> Iterator[Figure]:
    assert loan.live
    engine, facts = compiled.ruleset_of(loan.live.source), loan_facts("approved")

    def recorded() -> None:
        now = timezone.now()
        made = record(engine, facts, Level.FIRINGS, now)
        stored(loan, made, now, next(numbers), round(made.seconds * 1e6))

    numbers = counting(Run.objects.count())
    size, count = _database_bytes(), Run.objects.count()
    bare = _milliseconds(lambda: engine.run(*facts), RECORDINGS)
    yield "Loan example, not recorded", bare, "ms", None
    yield "Recording it adds, with the commit", _milliseconds(recorded, RECORDINGS) - bare, "ms", 0.5
    yield (
        "  by the wall clock, waiting for the disk",
        _milliseconds(recorded, RECORDINGS, perf_counter) - bare,
        "ms",
        None,
    )
    yield (
        "  to the database, with indexes",
        (_database_bytes() - size) / (Run.objects.count() - count) / 1000,
        "KB",
        2,
    )
    whole = _milliseconds(lambda: execute(loan, facts, caller="bench", version=loan.live), RECORDINGS)
    yield "Loan example with recording, limits and metrics", whole, "ms", None


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(cursor.fetchone()[0])


def _long_run(client: Client, order: Ruleset) -> Iterator[Figure]:
    run = execute(order, order_facts(LINES), caller="bench", version=order.live).run
    name = f"Run of {len(unpack_trace(run.record.events).events):,} events"
    for page, address, target in [
        ("overview", "", 1000),
        ("timeline", "timeline/", 1000),
        ("why", "why/?fact=1&member=Total", None),
        ("stepper, with its replay", "steps/?step=20000", None),
        ("why not, with its replay", "why-not/?rule=Bulk+discount", None),
    ]:
        yield f"{name}, {page}", _page(client, run.get_absolute_url() + address), "ms", target
