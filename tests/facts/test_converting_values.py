from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum

import pytest

from engine.facts.convert import Unfit, converter, plain
from engine.language.types import ListOf, Scalar

INTEGER, DECIMAL, TEXT, BOOLEAN, DATE, DATETIME, _ = Scalar
DAY = date(2024, 1, 31)
Tier = Enum("Tier", {"GOLD": "gold"})
Level = IntEnum("Level", ["LOW"])


@pytest.mark.parametrize(
    ("type", "given", "expected"),
    [
        (INTEGER, 10.0, 10),
        (INTEGER, Decimal("10.00"), 10),
        (INTEGER, " -007 ", -7),
        (INTEGER, "1,234,567", 1234567),
        (INTEGER, Level.LOW, 1),
        (INTEGER, " ", None),
        (DECIMAL, 0.1, Decimal("0.1")),
        (DECIMAL, 3, 3),
        (DECIMAL, "2.50", Decimal("2.50")),
        (DECIMAL, "1.234", Decimal("1.234")),
        (DECIMAL, "1,234.50", Decimal("1234.50")),
        (DECIMAL, "1.234,50", Decimal("1234.50")),
        (DECIMAL, "1\N{NO-BREAK SPACE}234,5", Decimal("1234.5")),
        (DECIMAL, "0,125", Decimal("0.125")),
        (DECIMAL, "\N{MINUS SIGN}2.5", Decimal("-2.5")),
        (TEXT, " ", " "),
        (TEXT, Tier.GOLD, "gold"),
        (BOOLEAN, "TRUE", True),
        (BOOLEAN, "0", False),
        (BOOLEAN, "", None),
        (DATE, "2024-01-31", DAY),
        (DATE, "2024/1/31", DAY),
        (DATE, "20240131", DAY),
        (DATE, "31.01.2024", DAY),
        (DATE, "1/31/2024", DAY),
        (DATE, "02/02/2024", date(2024, 2, 2)),
        (DATE, "31-Jan-2024", DAY),
        (DATE, "Wednesday, January 31st, 2024", DAY),
        (DATE, "2024-01-31+01:00", DAY),
        (DATE, "2024-01-31T00:00:00Z", DAY),
        (DATE, datetime(2024, 1, 31), DAY),
        (DATETIME, "2024-01-31", datetime(2024, 1, 31, tzinfo=UTC)),
        (DATETIME, DAY, datetime(2024, 1, 31, tzinfo=UTC)),
        (DATETIME, "1/31/2024 12:05 AM", datetime(2024, 1, 31, 0, 5, tzinfo=UTC)),
        (DATETIME, "Wed, 31 Jan 2024 21:30:00 GMT", datetime(2024, 1, 31, 21, 30, tzinfo=UTC)),
        (
            DATETIME,
            "2024-01-31T09:30+02:00",
            datetime(2024, 1, 31, 9, 30, 0, 0, timezone(timedelta(hours=2))),
        ),
        (ListOf(INTEGER), [1, "2"], (1, 2)),
        (ListOf(TEXT), {"b", "a"}, ("a", "b")),
        (ListOf(TEXT), None, None),
    ],
)
def test_a_value_with_one_reading_is_converted(type, given, expected):
    assert repr(converter(type)(given)) == repr(expected)


@pytest.mark.parametrize(
    ("type", "given", "words"),
    [
        (INTEGER, True, "a whole number, but got true"),
        (INTEGER, 1.5, "a whole number, but got 1.5"),
        (DECIMAL, "lots", 'a number, but got "lots"'),
        (DECIMAL, "1,234", "could be 1234 or 1.234"),
        (DECIMAL, "1,23,4", "a number"),
        (DECIMAL, "1_000", "a number"),
        (DECIMAL, float("nan"), "a number"),
        (DECIMAL, Decimal("Infinity"), "a number"),
        (INTEGER, "1e999999999", "in size"),
        (DECIMAL, "1e-999999999", "in size"),
        pytest.param(DECIMAL, 10**5000, "about 5000 digits", id="huge"),
        pytest.param(DECIMAL, "9" * 10**6, "9…", id="long"),
        (TEXT, 98052, "put it in quotes"),
        (TEXT, {}, "an object"),
        (BOOLEAN, 2, "true or false"),
        (BOOLEAN, [], "a list"),
        (DATE, "01/02/2024", "could be 2024-01-02 or 2024-02-01"),
        (DATE, "2024-02-30", "a date"),
        (DATE, "31/01/24", "a date"),
        (DATE, "31 Foo 2024", "a date"),
        (DATE, "2024-01-31T23:00:00Z", "time of day"),
        (DATETIME, "2024-01-31 13:00 PM", "a date and time"),
        (DATETIME, "2024-01-31 09:00 EST", "a date and time"),
        (ListOf(TEXT), "vip", "a list of text"),
        (ListOf(INTEGER), [1, None], "item 2"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_with_the_cause(type, given, words):
    with pytest.raises(Unfit) as refusal:
        converter(type)(given)
    assert words in str(refusal.value)
    assert len(str(refusal.value)) < 200


def test_results_hold_dates_as_text_and_lists_as_lists():
    assert plain((DAY, Decimal("1.0"))) == ["2024-01-31", Decimal("1.0")]
    assert plain(datetime(2024, 1, 31, tzinfo=UTC)) == "2024-01-31T00:00:00+00:00"
