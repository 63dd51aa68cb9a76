"""Times a backtest of recorded loan runs, from pressing the button to the finished report."""

import os
from argparse import ArgumentParser
from tempfile import TemporaryDirectory
from time import perf_counter

from bench.batch import PRICE, income
from bench.monitor import set_up_django

RUNS_A_TRANSACTION = 10_000


def report(count: int) -> bool:
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.test import Client

    from bench.monitor_data import published
    from composer.services import drafts
    from engine.facts.files import read_pasted
    from tracking.backtests.models import Backtest
    from tracking.execution import execute
    from tracking.jobs.running import drain
    from tracking.models import Run

    user = User.objects.first() or User.objects.create_superuser("bench")
    loan = published("loan", user)
    assert loan.live
    for start in range(Run.objects.count(), count, RUNS_A_TRANSACTION):
        with transaction.atomic():
            for n in range(start, min(start + RUNS_A_TRANSACTION, count)):
                members = f"<Name>Applicant {n}</Name><SSN>{n:09}</SSN><Income>{income(n)}</Income>"
                text = f"<Application>{members}</Application><Property><Price>{PRICE}</Price></Property>"
                execute(loan, read_pasted(text), caller="bench", version=loan.live)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    print("| runs | changed | seconds | CPU seconds | report page | case page |\n" + "| ---: " * 6 + "|")
    sound = True
    for percent in (22, 100):
        drafts.replace(loan, loan.live.source.text.replace("< 0.2", f"< {percent}%"), user)
        started, cpu = perf_counter(), sum(os.times()[:4])
        url = client.post("/rulesets/loan/backtests/", {"runs": count})["Location"]
        drain(0)
        seconds, cpu = perf_counter() - started, sum(os.times()[:4]) - cpu
        backtest = Backtest.objects.earliest("-pk")
        pages = []
        for page in (url, f"{url}cases/{backtest.cases.earliest('-pk').pk}/"):
            started = perf_counter()
            sound &= client.get(page).status_code == 200
            pages.append(f"{1000 * (perf_counter() - started):.0f} ms")
        changed = sum(20 * PRICE <= 100 * income(n) < percent * PRICE for n in range(count))
        sound &= (backtest.tally.compared, backtest.tally.changed, backtest.cases.count()) == (
            count,
            changed,
            changed,
        )
        print(
            f"| {count:,} | {backtest.tally.changed:,} | {seconds:.1f} | {cpu:.1f} | {' | '.join(pages)} |",
            flush=True,
        )
    return sound


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.backtest", description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--folder", help="keeps the database for the next time, with the same --runs")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="rulewright-bench-") as scratch:
        set_up_django(options.folder or scratch)
        if not report(options.runs):
            parser.exit(1, "The backtest came out wrong.\n")


if __name__ == "__main__":
    main()
