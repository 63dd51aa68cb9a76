"""The built-in functions, in one table that the checker and the editor both read."""

from collections.abc import Callable
from datetime import date
from enum import StrEnum
from operator import attrgetter

from msgspec import Struct

from engine.language.types import ListOf, Scalar
from engine.values import dates, numbers, text


class Family(StrEnum):
    """A parameter that takes more than one type. Each value reads well after "needs"."""

    NUMBER = "a number"
    MOMENT = "a date or a datetime"
    ORDERED = "a number, a text or a date"
    SIZED = "a text or a list"
    DATED = "a text, a date or a datetime"
    LIST = "a list"
    NUMBERS = "a list of numbers"
    ANY = "a value"


class BuiltinFunction(Struct, frozen=True):
    """`function` is never given null and returns None where it has no answer.

    The few that have no `function` are forms of their own in a checked program.
    """

    usage: str
    help: str
    function: Callable[..., object] | None = None
    parameters: tuple[Scalar | Family, ...] = ()
    # None is the type of the first argument, or of its items.
    result: Scalar | ListOf | None = None

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    @property
    def fewest(self) -> int:
        return len(self.parameters) - self.usage.count("[")

    @property
    def repeats(self) -> bool:
        """Whether the last parameter may be given any number of times."""
        return "…" in self.usage


INTEGER, DECIMAL, TEXT = Scalar.INTEGER, Scalar.DECIMAL, Scalar.TEXT
NUMBER, MOMENT, ORDERED, ANY = Family.NUMBER, Family.MOMENT, Family.ORDERED, Family.ANY
_Row = BuiltinFunction

# fmt: off
_TABLE = (
    _Row("Round(x[, places])", "Rounds halves away from zero; without places, to an integer.",
         numbers.rounded, (NUMBER, INTEGER)),
    _Row("Floor(x)", "The integer at or below x.", numbers.floor, (NUMBER,), INTEGER),
    _Row("Ceiling(x)", "The integer at or above x.", numbers.ceiling, (NUMBER,), INTEGER),
    _Row("Abs(x)", "x without its sign.", numbers.absolute, (NUMBER,)),
    _Row("Power(x, exponent)", "x raised to a power.", numbers.power, (NUMBER, NUMBER), DECIMAL),
    _Row("Min(a, b, …)", "The least of its arguments.", min, (ORDERED, ORDERED)),
    _Row("Max(a, b, …)", "The greatest of its arguments.", max, (ORDERED, ORDERED)),
    _Row("Sum(list)", "The sum of a list of numbers.", numbers.total, (Family.NUMBERS,)),
    _Row("Number(text)", "The number that a text spells, such as 12.50.", text.to_number, (TEXT,), DECIMAL),
    _Row("If(test, a, b)", "a if the test is true, otherwise b.", None, (Scalar.BOOLEAN, ANY, ANY)),
    _Row("Coalesce(a, b, …)", "The first argument that is not null.", None, (ANY, ANY)),
    _Row("Text(x[, places])", "Any value as a text; a number with exactly that many places.",
         text.with_places, (ANY, INTEGER), TEXT),
    _Row("Length(x)", "The characters in a text, or the items in a list.", len, (Family.SIZED,), INTEGER),
    _Row("Upper(text)", "The text in capitals.", str.upper, (TEXT,), TEXT),
    _Row("Lower(text)", "The text in small letters.", str.lower, (TEXT,), TEXT),
    _Row("Trim(text)", "The text without spaces at either end.", str.strip, (TEXT,), TEXT),
    _Row("Substring(text, start[, length])", "A part of the text; the first character is number 1.",
         text.substring, (TEXT, INTEGER, INTEGER), TEXT),
    _Row("Replace(text, old, new)", "The text with every old replaced by new.",
         text.replace, (TEXT, TEXT, TEXT), TEXT),
    _Row("Split(text, separator)", "The list of the parts between separators.",
         text.split, (TEXT, TEXT), ListOf(TEXT)),
    _Row("Join(list, separator)", "The items as one text.", text.join, (Family.LIST, TEXT), TEXT),
    _Row("Position(fact)", "A nested fact's place in its parent, from 1.", None, (ANY,), INTEGER),
    _Row("Today()", "The date of the run.", None, (), Scalar.DATE),
    _Row("Now()", "The moment of the run; one reading serves the whole run.", None, (), Scalar.DATETIME),
    _Row("Date(x)", "The date of a datetime or an ISO text.", dates.to_date, (Family.DATED,), Scalar.DATE),
    _Row("Year(date)", "The year.", attrgetter("year"), (MOMENT,), INTEGER),
    _Row("Month(date)", "The month, from 1 to 12.", attrgetter("month"), (MOMENT,), INTEGER),
    _Row("Day(date)", "The day of the month.", attrgetter("day"), (MOMENT,), INTEGER),
    _Row("Weekday(date)", "1 for Monday to 7 for Sunday.", date.isoweekday, (MOMENT,), INTEGER),
    _Row("Hour(datetime)", "The hour, from 0 to 23.", attrgetter("hour"), (Scalar.DATETIME,), INTEGER),
    _Row("Minute(datetime)", "The minute, from 0 to 59.", attrgetter("minute"), (Scalar.DATETIME,), INTEGER),
    _Row("Second(datetime)", "The second, from 0 to 59.", attrgetter("second"), (Scalar.DATETIME,), INTEGER),
    _Row("AddDays(date, days)", "That many days later.", dates.add_days, (MOMENT, INTEGER)),
    _Row("AddMonths(date, months)", "That many months later, or that month's last day.",
         dates.add_months, (MOMENT, INTEGER)),
    _Row("AddYears(date, years)", "That many years later.", dates.add_years, (MOMENT, INTEGER)),
    _Row("HoursBetween(from, to)", "Whole hours; negative if to comes first.",
         dates.hours_between, (Scalar.DATETIME, Scalar.DATETIME), INTEGER),
    _Row("DaysBetween(from, to)", "Whole days; negative if to comes first.",
         dates.days_between, (MOMENT, MOMENT), INTEGER),
    _Row("MonthsBetween(from, to)", "Whole months; negative if to comes first.",
         dates.months_between, (MOMENT, MOMENT), INTEGER),
    _Row("YearsBetween(from, to)", "Whole years, as an age is counted.",
         dates.years_between, (MOMENT, MOMENT), INTEGER),
)
# fmt: on

# By name in capitals, since built-ins are written in any letter case.
BUILTINS = {builtin.name.upper(): builtin for builtin in _TABLE}
