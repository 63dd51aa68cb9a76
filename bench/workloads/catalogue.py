"""Every workload at the size at which it is reported. A title starts with the name that selects it."""

from collections.abc import Callable
from functools import partial

from bench.contest import Contest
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

type Catalogue = dict[str, Callable[[], Contest]]

CHAIN = "chain: the loan example"
CLASSIC: Catalogue = {
    "decide: one order, 10 rules": partial(decide.contest, 5, 2, 1),
    "decide: 1,000 rules": partial(decide.contest, 10, 5, 20),
    "decide: 10,000 rules": partial(decide.contest, 50, 5, 40),
    "decide: a table of 10 rows": partial(decide.contest, 5, 2, 1, as_table=True),
    "decide: a table of 10,000 rows": partial(decide.contest, 50, 5, 40, as_table=True),
    CHAIN: chain.contest,
    "join: 100,000 orders, 20 rules": partial(join.contest, 100_000),
    "closure: 19,900 derived facts": partial(closure.contest, 200),
    "manners: 128 guests": partial(manners.contest, 128),
    "update: one fact 50,000 times": partial(update.contest, 50_000),
}
WIDE: Catalogue = {
    "offers: 200 overlapping rules": partial(offers.contest, 200),
    "invoice: decimals, dates, text": invoice.contest,
    "supply: a join in a bad order": partial(supply.contest, 20_000),
    "duplicates: a self-join": partial(duplicates.contest, 20_000),
    "zones: an inequality join": partial(zones.contest, 10_000),
    "exposure: a sum under Updates": partial(exposure.contest, 20_000),
    "settle: many Retracts": partial(settle.contest, 20_000),
    "allocate: a shared budget": partial(allocate.contest, 10_000),
}
WORKLOADS = CLASSIC | WIDE


def name_of(title: str) -> str:
    return title.partition(":")[0]


def race(title: str, rounds: int, *, with_drools: bool) -> dict[str, float]:
    contest = WORKLOADS[title]()
    if with_drools:
        contest.admit_drools()
    contest.check()
    return contest.time(rounds)
