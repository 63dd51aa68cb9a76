"""Miss Manners: seat guests so that neighbours differ in sex and share a hobby. Any such seating is right."""

from itertools import pairwise
from random import Random
from typing import Any

from bench.contest import Contest
from bench.workloads.deriving import deriving

STAGES = {"start": 0, "choose": 1, "copy": 2, "check": 3, "report": 4}
TYPES = {
    "Guest": "name sex hobby",
    "Table": "seats",
    "Counter": "next",
    "Stage": "now",
    "Seating": "id parent done seat name",
    "Path": "id name seat",
    "Chosen": "id name hobby",
    "Seat": "seat name",
}
RULES = """
RULE "First seat" NEWEST FIRST
IF Stage.now = {start}
THEN
  Assert new Seating(id = Counter.next, parent = 0, done = 1, seat = 1, name = Guest.name)
  Assert new Path(id = Counter.next, name = Guest.name, seat = 1)
  Counter.next = Counter.next + 1
  Stage.now = {choose}
RULE "Next seat" NEWEST FIRST FOR Stage, Seating, last: Guest, new_guest: Guest
IF Stage.now = {choose} AND Seating.done = 1 AND last.name = Seating.name
  AND new_guest.sex != last.sex AND new_guest.hobby = last.hobby
  AND NOT EXISTS(p: Path WHERE p.id = Seating.id AND p.name = new_guest.name)
  AND NOT EXISTS(c: Chosen WHERE c.id = Seating.id AND c.name = new_guest.name AND c.hobby = last.hobby)
THEN
  Assert new Seating(
    id = Counter.next, parent = Seating.id, done = 0, seat = Seating.seat + 1, name = new_guest.name)
  Assert new Path(id = Counter.next, name = new_guest.name, seat = Seating.seat + 1)
  Assert new Chosen(id = Seating.id, name = new_guest.name, hobby = last.hobby)
  Counter.next = Counter.next + 1
  Stage.now = {copy}
RULE "Copy the path"
IF Stage.now = {copy} AND Seating.done = 0 AND Path.id = Seating.parent
  AND NOT EXISTS(p: Path WHERE p.id = Seating.id AND p.name = Path.name)
THEN Assert new Path(id = Seating.id, name = Path.name, seat = Path.seat)
RULE "Path copied" PRIORITY -1
IF Stage.now = {copy} AND Seating.done = 0
THEN Seating.done = 1; Stage.now = {check}
RULE "All seated"
IF Stage.now = {check} AND Table.seats = Seating.seat
THEN Stage.now = {report}
RULE "Go on" PRIORITY -1
IF Stage.now = {check}
THEN Stage.now = {choose}
RULE "Report"
IF Stage.now = {report} AND Table.seats = Seating.seat AND Path.id = Seating.id
THEN Assert new Seat(seat = Path.seat, name = Path.name)
"""
# The counter comes last and the stage changes first, which spares CLIPS much matching.
CLIPS_RULES = [
    """(defrule first-seat ?stage <- (Stage (now {start})) (Guest (name ?name))
        ?counter <- (Counter (next ?n))
        => (modify ?stage (now {choose}))
        (assert (Seating (id ?n) (parent 0) (done 1) (seat 1) (name ?name))
            (Path (id ?n) (name ?name) (seat 1)))
        (modify ?counter (next (+ ?n 1))))""",
    """(defrule next-seat ?stage <- (Stage (now {choose}))
        (Seating (id ?id) (done 1) (seat ?seat) (name ?last))
        (Guest (name ?last) (sex ?sex) (hobby ?hobby)) (Guest (name ?name) (sex ~?sex) (hobby ?hobby))
        (not (Path (id ?id) (name ?name))) (not (Chosen (id ?id) (name ?name) (hobby ?hobby)))
        ?counter <- (Counter (next ?n))
        => (modify ?stage (now {copy}))
        (assert (Seating (id ?n) (parent ?id) (done 0) (seat (+ ?seat 1)) (name ?name))
            (Path (id ?n) (name ?name) (seat (+ ?seat 1))) (Chosen (id ?id) (name ?name) (hobby ?hobby)))
        (modify ?counter (next (+ ?n 1))))""",
    """(defrule copy-path (Stage (now {copy})) (Seating (id ?id) (parent ?parent) (done 0))
        (Path (id ?parent) (name ?name) (seat ?seat)) (not (Path (id ?id) (name ?name)))
        => (assert (Path (id ?id) (name ?name) (seat ?seat))))""",
    """(defrule path-copied (declare (salience -1)) ?stage <- (Stage (now {copy})) ?s <- (Seating (done 0))
        => (modify ?s (done 1)) (modify ?stage (now {check})))""",
    """(defrule all-seated ?stage <- (Stage (now {check})) (Table (seats ?seats)) (Seating (seat ?seats))
        => (modify ?stage (now {report})))""",
    """(defrule go-on (declare (salience -1)) ?stage <- (Stage (now {check}))
        => (modify ?stage (now {choose})))""",
    """(defrule report (Stage (now {report})) (Table (seats ?seats)) (Seating (id ?id) (seat ?seats))
        (Path (id ?id) (name ?name) (seat ?seat))
        => (assert (Seat (seat ?seat) (name ?name))))""",
]


def contest(size: int) -> Contest:
    random = Random(5)
    sexes = random.sample([0, 1] * (size // 2), size)
    hobbies = [set(random.sample(range(3), random.choice((2, 3)))) for _ in sexes]
    guests = [
        {"name": name, "sex": sexes[name], "hobby": hobby} for name in range(size) for hobby in hobbies[name]
    ]

    def is_right(seats: Any) -> bool:
        seated = {seat["seat"]: seat["name"] for seat in seats}
        row = [seated.get(seat, -1) for seat in range(1, len(seats) + 1)]
        return sorted(row) == list(range(size)) and all(
            sexes[left] != sexes[right] and hobbies[left] & hobbies[right] for left, right in pairwise(row)
        )

    return deriving(
        {"Guest": guests, "Table": [{"seats": size}], "Counter": [{"next": 1}], "Stage": [{"now": 0}]},
        "Seat",
        is_right,
        types=TYPES,
        rules=RULES.format_map(STAGES),
        clips_rules=[rule.format_map(STAGES) for rule in CLIPS_RULES],
        java="Manners",
    )
