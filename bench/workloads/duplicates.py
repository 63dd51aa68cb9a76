"""A self-join: payments of one amount from one account within a week of each other."""

from collections import defaultdict
from itertools import combinations
from random import Random

from bench.contest import Contest
from bench.workloads.deriving import deriving, rows_are

TYPES = {"Payment": "id account amount day", "Pair": "first second"}
RULES = """
RULE "Paid twice" FOR a: Payment, b: Payment
IF a.account = b.account AND a.amount = b.amount AND a.id < b.id AND Abs(a.day - b.day) <= 7
THEN Assert new Pair(first = a.id, second = b.id)
"""
CLIPS_RULES = [
    """(defrule twice (Payment (account ?account) (amount ?amount) (id ?a) (day ?day))
        (Payment (account ?account) (amount ?amount) (id ?b&:(< ?a ?b)) (day ?d&:(<= (abs (- ?day ?d)) 7)))
        => (assert (Pair (first ?a) (second ?b))))"""
]


def contest(size: int) -> Contest:
    below = Random(8).randrange
    payments = [
        {"id": at, "account": below(size // 20), "amount": below(10), "day": below(90)} for at in range(size)
    ]
    alike = defaultdict(list)
    for payment in payments:
        alike[payment["account"], payment["amount"]].append(payment)
    pairs = [
        (a["id"], b["id"])
        for each in alike.values()
        for a, b in combinations(each, 2)
        if abs(a["day"] - b["day"]) <= 7
    ]
    is_right = rows_are(pairs, "first", "second")
    return deriving(
        {"Payment": payments}, "Pair", is_right, types=TYPES, rules=RULES, clips_rules=CLIPS_RULES
    )
