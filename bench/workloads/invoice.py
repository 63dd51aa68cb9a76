"""Checks on one invoice, with decimals, dates and text tests. CLIPS compares its dates as text."""

from datetime import date, timedelta
from random import Random

from bench.contest import Contest
from bench.peers import zen_node
from bench.workloads.flagging import Check, flagging

MEMBERS = {"number": "text", "email": "text", "issued": "date", "due": "date"}
MEMBERS |= dict.fromkeys(["net", "tax", "gross"], "decimal")
# Each check for Rulewright, CLIPS, plain Python and ZEN.
CHECKS = [
    (
        "Abs(r.net + r.tax - r.gross) > 0.015",
        "(net ?n) (tax ?t) (gross ?g&:(> (abs (- (+ ?n ?t) ?g)) 0.015))",
        lambda r: abs(r["net"] + r["tax"] - r["gross"]) > 0.015,
        "abs(net + tax - gross) > 0.015",
    ),
    (
        "r.tax > r.net * 22%",
        "(net ?n) (tax ?t&:(> ?t (* ?n 0.22)))",
        lambda r: r["tax"] > r["net"] * 0.22,
        "tax > net * 0.22",
    ),
    ("r.gross >= 9000", "(gross ?g&:(>= ?g 9000))", lambda r: r["gross"] >= 9000, "gross >= 9000"),
    (
        "r.due < r.issued",
        "(issued ?i) (due ?d&:(< (str-compare ?d ?i) 0))",
        lambda r: r["due"] < r["issued"],
        "d(due) < d(issued)",
    ),
    (
        'r.issued < "2026-02-01"',
        '(issued ?i&:(< (str-compare ?i "2026-02-01") 0))',
        lambda r: r["issued"] < "2026-02-01",
        'd(issued) < d("2026-02-01")',
    ),
    (
        'NOT (r.number STARTS WITH "INV-")',
        '(number ?n&:(neq (sub-string 1 4 ?n) "INV-"))',
        lambda r: not r["number"].startswith("INV-"),
        'not startsWith(number, "INV-")',
    ),
    (
        'Lower(r.email) CONTAINS "noreply"',
        '(email ?e&:(str-index "noreply" (lowcase ?e)))',
        lambda r: "noreply" in r["email"].lower(),
        'contains(lower(email), "noreply")',
    ),
    (
        "Length(r.number) > 9",
        "(number ?n&:(> (str-length ?n) 9))",
        lambda r: len(r["number"]) > 9,
        "len(number) > 9",
    ),
]


def contest() -> Contest:
    random = Random(6)
    invoices = []
    for _ in range(500):
        issued, net = date(2026, 1, 1) + timedelta(random.randrange(365)), random.randrange(1000, 800_000)
        tax = net * random.choice([7, 19, 19, 19, 25]) // 100
        invoices.append(
            {
                "number": f"{random.choice(['INV-'] * 9 + ['RE-'])}{random.randrange(110_000)}",
                "email": f"{random.choice(['billing'] * 9 + ['NoReply'])}@example.com",
                "issued": issued.isoformat(),
                "due": (issued + timedelta(random.randrange(-3, 60))).isoformat(),
                "net": net / 100,
                "tax": tax / 100,
                "gross": (net + tax + random.choice([0] * 9 + [100])) / 100,
            }
        )
    steps = [{"id": str(at), "key": f"c{at}", "value": check[3]} for at, check in enumerate(CHECKS)]
    evaluate = zen_node("expressionNode", {"expressions": steps})
    checks = [Check(ours, f"(Record {clips})", holds) for ours, clips, holds, _ in CHECKS]
    return flagging(
        MEMBERS,
        checks,
        invoices,
        lambda given: [int(key[1:]) for key, on in evaluate(given)["result"].items() if on],
    )
