"""Overlapping offers with sets, ORs and open ranges. A customer qualifies for about one in twenty."""

import json
from random import Random

from bench.contest import Contest
from bench.peers import zen_node
from bench.workloads.flagging import Check, Record, flagging

COUNTRIES = [f"c{number}" for number in range(30)]
MEMBERS = {
    "country": "text",
    "segment": "integer",
    "channel": "integer",
    "age": "integer",
    "income": "integer",
}


def contest(offers: int) -> Contest:
    random = Random(5)
    below = random.randrange
    terms = [
        (random.sample(COUNTRIES, 8), below(4), below(3), below(18, 60), below(30, 150) * 1000)
        for _ in range(offers)
    ]
    customers = [
        dict(
            zip(
                MEMBERS,
                (random.choice(COUNTRIES), below(4), below(3), below(18, 80), below(150_000)),
                strict=True,
            )
        )
        for _ in range(200)
    ]
    table = {
        "hitPolicy": "collect",
        "inputs": [{"id": name, "name": name, "field": name} for name in ("country", "age", "income")]
        + [{"id": "either", "name": "either"}],
        "outputs": [{"id": "offer", "name": "offer", "field": "offer"}],
        "rules": [
            {
                "_id": str(number),
                "country": json.dumps(countries)[1:-1],
                "age": f">= {age}",
                "income": f"< {income}",
                "either": f"segment == {segment} or channel == {channel}",
                "offer": str(number),
            }
            for number, (countries, segment, channel, age, income) in enumerate(terms)
        ],
    }
    evaluate = zen_node("decisionTableNode", table)
    checks = [_check(*each) for each in terms]
    return flagging(
        MEMBERS, checks, customers, lambda given: [row["offer"] for row in evaluate(given)["result"]]
    )


def _check(countries: list[str], segment: int, channel: int, age: int, income: int) -> Check:
    def holds(given: Record) -> bool:
        either = given["segment"] == segment or given["channel"] == channel
        return given["country"] in countries and either and given["age"] >= age and given["income"] < income

    return Check(
        f"r.country IN {json.dumps(countries)} AND (r.segment = {segment} OR r.channel = {channel})"
        f" AND r.age >= {age} AND r.income < {income}",
        f"(Record (country {'|'.join(map(json.dumps, countries))}) (segment ?s)"
        f" (channel ?c&:(or (= ?s {segment}) (= ?c {channel})))"
        f" (age ?a&:(>= ?a {age})) (income ?i&:(< ?i {income})))",
        holds,
    )
