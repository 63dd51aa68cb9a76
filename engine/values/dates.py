"""Dates, and datetimes, which always have a time zone."""

from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta


def read_iso(text: str) -> date | None:
    """A date, or a datetime where the text has a time; without a zone that is UTC."""
    text = text.strip()
    try:
        if len(text) <= len("2000-01-01"):
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def to_datetime(day: date) -> datetime:
    """A date stands for its first moment in UTC."""
    return day if isinstance(day, datetime) else datetime(day.year, day.month, day.day, tzinfo=UTC)


def to_date(value: date | str) -> date | None:
    moment = read_iso(value) if isinstance(value, str) else value
    return moment.date() if isinstance(moment, datetime) else moment


def add_days(moment: date, days: int) -> date | None:
    try:
        return moment + timedelta(days)
    except OverflowError:
        return None


def add_months(moment: date, months: int) -> date | None:
    """A day that the month lacks becomes the month's last."""
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    if not MINYEAR <= year <= MAXYEAR:
        return None
    last_day = 31 if month == 11 else (date(year, month + 2, 1) - timedelta(1)).day
    return moment.replace(year, month + 1, min(moment.day, last_day))


def add_years(moment: date, years: int) -> date | None:
    return add_months(moment, years * 12)


def days_between(start: date, end: date) -> int:
    return (end - start).days if end >= start else -(start - end).days


def hours_between(start: datetime, end: datetime) -> int:
    hours = abs(end - start) // timedelta(hours=1)
    return hours if end >= start else -hours


def months_between(start: date, end: date) -> int | None:
    """Whole months: one is complete when its day and time come round again."""
    if end < start:
        backwards = months_between(end, start)
        return None if backwards is None else -backwards
    if isinstance(start, datetime) and isinstance(end, datetime):
        try:
            end = end.astimezone(start.tzinfo)
        except OverflowError:
            return None
        incomplete = (end.day, end.time()) < (start.day, start.time())
    else:
        incomplete = end.day < start.day
    return (end.year - start.year) * 12 + end.month - start.month - incomplete


def years_between(start: date, end: date) -> int | None:
    months = months_between(start, end)
    return None if months is None else int(months / 12)
