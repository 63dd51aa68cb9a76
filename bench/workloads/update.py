"""One rule counts up in a fact and updates it, while 50 others test its other members and never match."""

from bench import drools
from bench.contest import CLIPS, US, Contest, Engine
from bench.peers import Clips
from engine.ruleset import Ruleset

DIALS = {f"dial{number}": number for number in range(10)}
MEMBERS = ["count", "goal", *DIALS]
BYSTANDERS = [(f"dial{number % 10}", "=" if number < 25 else ">", 100 + number) for number in range(50)]


def contest(goal: int) -> Contest:
    return Contest(
        [{"count": 0, "goal": goal, **DIALS}],
        {US: _ours(), CLIPS: _clips()},
        lambda given, answer: bool(answer == given | {"count": goal}),
        drools=_drools,
    )


def _ours() -> Engine:
    lines = [
        "FACT Meter",
        *(f"  {member}: integer" for member in MEMBERS),
        "FACT Hit",
        "  level: integer",
        'RULE "Count" IF Meter.count < Meter.goal THEN Meter.count = Meter.count + 1; Update(Meter)',
        *(
            f'RULE "At {level}" IF Meter.{dial} {operator} {level} THEN Assert new Hit(level = {level})'
            for dial, operator, level in BYSTANDERS
        ),
    ]
    run = Ruleset.parse("\n".join(lines)).run
    return lambda meter: run({"Meter": meter}).facts["Meter"][0]


def _clips() -> Engine:
    """On an object, unlike a fact, CLIPS tests again only the patterns that name the changed slot."""
    constructs = [
        f"(defclass Meter (is-a USER) {''.join(f'(slot {member})' for member in MEMBERS)})",
        """(defrule count ?meter <- (object (is-a Meter) (goal ?goal) (count ?count&:(< ?count ?goal)))
            => (send ?meter put-count (+ ?count 1)))""",
        *(
            f"(defrule at-{level} (object (is-a Meter)"
            f" ({dial} {level if operator == '=' else f'?value&:(> ?value {level})'}))"
            f" => (assert (Hit (level {level}))))"
            for dial, operator, level in BYSTANDERS
        ),
    ]
    environment = Clips({"Hit": "level"}, constructs).environment

    def count(given: dict[str, int]) -> dict[str, int]:
        meter = environment.find_class("Meter").make_instance("meter", **given)
        environment.run()
        answer = {member: meter[member] for member in MEMBERS}
        meter.unmake()
        return answer

    return count


def _drools() -> Engine:
    rows = [(DIALS[dial], int(operator == "="), level) for dial, operator, level in BYSTANDERS]
    count = drools.compiled("Update", rows)
    return lambda given: given | {"count": count(given["count"], given["goal"], [given[d] for d in DIALS])}
