from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Protocol, runtime_checkable

import pytest

from rulewright import InputError, Interceptor, Ruleset, RunError


class Payable(ABC):
    @abstractmethod
    def pay(self, amount): ...


@runtime_checkable
class Named(Protocol):
    name: str


@dataclass
class Employee:
    months: int
    status: str | None = None


@dataclass
class Contractor(Employee, Payable):
    paid: list = field(default_factory=list)

    def pay(self, amount):
        self.paid.append(amount)


STAFF = """
FACT Employee CLASS
  Months: integer AT "months"
  Status: text AT "status"
FACT Payable CLASS
  pay(decimal)
FACT Named CLASS
  name: text
ACTION Greet(text)
RULE "New" IF Employee.Months < 12 THEN Employee.Status = "New"
RULE "Pay" IF true THEN Payable.pay(1.50)
RULE "Greet" IF true THEN Greet(Named.name)
"""


def test_a_rule_sees_whatever_isinstance_accepts():
    plain, contractor, named = Employee(3), Contractor(20), Employee(30)
    named.name = "Ada"
    result = Ruleset.parse(STAFF, classes=[Employee, Payable, Named]).run(plain, contractor, named)
    assert result.fired == ["New", "Pay", "Greet"]
    assert (plain.status, contractor.status, contractor.paid) == ("New", None, [Decimal("1.50")])
    assert result.calls == [{"action": "Greet", "args": ["Ada"]}]
    assert result.objects == [plain, contractor, named]


def test_an_object_given_twice_is_one_fact():
    employee = Employee(3)
    assert Ruleset.parse(STAFF, classes=[Employee]).run(employee, employee).fired == ["New"]


def test_an_object_of_no_declared_class_is_refused():
    with pytest.raises(InputError, match="This Employee is not an instance"):
        Ruleset.parse(STAFF).run(Employee(3))


def test_a_mapping_stands_in_for_an_object_and_its_methods_are_listed():
    result = Ruleset.parse(STAFF).run({"Employee": {"Months": 3}, "Payable": {}})
    assert result.facts["Employee"] == [{"Months": 3, "Status": "New"}]
    assert result.calls == [{"action": "Payable.pay", "args": [Decimal("1.50")]}]


class Meter:
    def __init__(self):
        self.reads, self.calls, self.hidden, self.done = 0, 0, 1, False

    @property
    def level(self):
        self.reads += 1
        return self.hidden

    def raise_level(self):
        self.hidden += 10

    def above(self, limit):
        self.calls += 1
        return self.hidden > limit


def meter_rules(caching, rules):
    text = f"FACT Meter CLASS\n  level: integer {caching}\n  done: boolean CACHED\n  raise_level()\n"
    text += f"  above(integer): boolean {caching}\nFACT Tick\n  N: integer\n"
    return Ruleset.parse(text + rules, classes=[Meter])


def test_a_cached_member_is_read_once_between_publications():
    rules = "".join(
        f'RULE "{n}" IF Meter.level < {n} THEN Assert new Tick(N = Meter.level)\n' for n in (5, 6, 7)
    )
    meter = Meter()
    assert len(meter_rules("CACHED", rules).run(meter).fired) == 3
    assert meter.reads == 1


RAISING = """
RULE "Raise" PRIORITY 1 IF true THEN Meter.raise_level(); Assert new Tick(N = 1); {publish}
RULE "High" IF Tick.N = 1 AND {test} THEN Halt
RULE "Early" PRIORITY 2 IF {test} THEN Halt
"""


@pytest.mark.parametrize("test", ["Meter.level > 5", "Meter.above(5)"])
@pytest.mark.parametrize(
    ("caching", "publish", "fired"),
    [
        ("CACHED", "Meter.raise_level()", ["Raise"]),
        ("SIDE EFFECTS", "Meter.raise_level()", ["Raise", "High"]),
        ("CACHED", "Update(Meter)", ["Raise", "Early"]),
    ],
)
def test_what_a_method_changed_shows_as_the_binding_says(test, caching, publish, fired):
    assert meter_rules(caching, RAISING.format(test=test, publish=publish)).run(Meter()).fired == fired


def test_watching_reads_no_property_of_its_own():
    class Copying(Interceptor):
        watches_matching = False

        def fact_activity(self, activity, fact, members):
            self.seen = fact.members()

    meter, watcher = Meter(), Copying()
    meter_rules("SIDE EFFECTS", 'RULE "r" IF NOT Meter.done THEN Meter.done = true').run(
        meter, interceptor=watcher
    )
    assert (meter.reads, watcher.seen) == (0, {"done": False})


@dataclass
class Line:
    price: float
    net: Decimal | None = None


@dataclass
class Gift(Line):
    pass


@dataclass
class Order:
    lines: list
    placed: date | None = None
    notes: list = field(default_factory=list)


ORDERS = """
FACT Order CLASS
  placed: date
  notes: list of text
FACT Line CLASS IN Order AT "lines"
  price: decimal
  net: decimal
FACT Gift EXTENDS Line IN Order
RULE "Net" IF Line.price >= 0 THEN Line.net = Line.price * 3
RULE "Gift" IF NOT EXISTS(Gift) THEN Assert new Gift(price = 0); Append(Order.notes, "gift")
RULE "Date" IF Order.placed IS NULL THEN Order.placed = "2026-05-01"
"""


def test_nested_objects_stay_with_their_parent_and_new_ones_join_its_list():
    first, second = Order([Line(0.1)]), Order([Gift(0)])
    Ruleset.parse(ORDERS, classes=[Order, Line, Gift]).run(first, second)
    assert first == Order([Line(0.1, Decimal("0.3")), Gift(0, 0)], date(2026, 5, 1), ["gift"])
    assert second == Order([Gift(0, 0)], date(2026, 5, 1))


def test_assert_new_calls_the_constructor_and_the_object_chains():
    text = STAFF + 'RULE "Hire" IF NOT EXISTS(Employee) THEN Assert new Employee(Months = 0)'
    assert Ruleset.parse(text, classes=[Employee]).run().objects == [Employee(0, "New")]


def test_a_missing_attribute_is_not_taken_for_null():
    class Other:
        month = 3

    with pytest.raises(RunError, match=r'Rule "New": Months: it is missing.*months'):
        Ruleset.parse(STAFF, classes={"Employee": Other}).run(Other())


def test_a_fault_inside_a_property_is_reported_with_its_cause():
    class Broken:
        status = None

        @property
        def months(self):
            return self.start

    with pytest.raises(RunError, match="Months: reading it raised AttributeError") as caught:
        Ruleset.parse(STAFF, classes={"Employee": Broken}).run(Broken())
    assert isinstance(caught.value.__cause__, AttributeError)


def test_a_value_that_does_not_fit_says_where():
    text = ORDERS.replace("price: decimal", "price: decimal CACHED")
    with pytest.raises(
        InputError, match=r'Order \(fact 1\), lines #2, price: expected a number, but got "x"'
    ):
        Ruleset.parse(text, classes=[Order, Line]).run(Order([Line(1), Line("x")]))


def test_an_object_that_refuses_an_assignment_stops_the_run():
    @dataclass(frozen=True)
    class Fixed:
        months: int
        status: str = ""

    with pytest.raises(RunError, match='Rule "New": Status: assigning it raised FrozenInstanceError'):
        Ruleset.parse(STAFF, classes={"Employee": Fixed}).run(Fixed(1))
