"""Numbers and dates as people and spreadsheets write them. A spelling with two readings is refused."""

import re
from datetime import date, datetime, time
from decimal import Decimal


class Ambiguous(ValueError):
    """Its text completes a sentence that starts with the value."""


_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,9})?")
_ONE_COMMA_THEN_THREE = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_GROUPED_NUMBER = re.compile(
    r"(?P<whole>[-+]?(?:[1-9][0-9]{0,2}(?P<mark>[,.'\u2019\s])[0-9]{3}(?:(?P=mark)[0-9]{3})*|[0-9]+))"
    r"(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)

# Spelt out because the calendar module's names follow the host's locale.
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES, 1) for spelling in (name, name[:3])
} | {"sept": 9}
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[0-9]{4})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATES = [
    re.compile(pattern + r"(?![0-9])", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_DAY}",
        rf"{_YEAR}(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})",
        rf"(?P<first>[0-9]{{1,2}})[-/.](?P<second>[0-9]{{1,2}})[-/.]{_YEAR}",
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?(?P<month>[a-z]+)[.,]?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}(?P<month>[a-z]+)\.?[- ]{_DAY},?[- ]{_YEAR}",
    )
]
_CLOCK = re.compile(
    r"(?:(?:T|,? )(?P<hour>[0-9]{1,2}):?(?P<minute>[0-9]{2})(?::?(?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"(?: ?(?P<half>[ap])m)?)? ?(?:Z|UTC|GMT)?(?P<offset>[-+][0-9]{2}(?::?[0-9]{2})?)?",
    re.IGNORECASE,
)


def read_number(text: str) -> Decimal:
    """Raises ValueError."""
    text = text.replace("\N{MINUS SIGN}", "-")
    if _ONE_COMMA_THEN_THREE.fullmatch(text):
        raise Ambiguous(
            f"could be {text.replace(',', '')} or {text.replace(',', '.')}; write the one that you mean"
        )
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text)
    if found := _GROUPED_NUMBER.fullmatch(text):
        whole = found["whole"].replace(found["mark"] or " ", "")
        return Decimal(f"{whole}.{found['fraction'] or ''}")
    raise ValueError(text)


def read_moment(text: str) -> datetime:
    """Midnight where no time is written, and naive where no zone is. Raises ValueError."""
    text = " ".join(text.split())
    for pattern in _DATES:
        if (day := pattern.match(text)) and (clock := _CLOCK.fullmatch(text, day.end())):
            return datetime.combine(_date(day.groupdict()), _time(clock))
    raise ValueError(text)


def _date(parts: dict[str, str]) -> date:
    year = int(parts["year"])
    if "month" in parts:
        return date(year, _MONTHS.get(parts["month"].lower()) or int(parts["month"]), int(parts["day"]))
    month, day = sorted((int(parts["first"]), int(parts["second"])))
    found = date(year, month, day)
    if month < day <= 12:
        raise Ambiguous(f"could be {found} or {date(year, day, month)}; write the one that you mean")
    return found


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"] or 0)
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(clock[0])
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    return time.fromisoformat(
        f"{hour:02}:{clock['minute'] or '00'}:{clock['second'] or '00'}{clock['offset'] or ''}"
    )
