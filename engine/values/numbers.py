"""Exact arithmetic. Nothing here reads the thread's decimal context, which belongs to the host."""

import operator
from collections.abc import Callable, Sequence
from decimal import (
    MAX_EMAX,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    ROUND_HALF_UP,
    Context,
    Decimal,
    DecimalException,
)
from functools import reduce

type Number = int | Decimal

MAX_DIGITS = 100
# Numbers at or past this size are refused on input and on assignment.
MAX_MAGNITUDE: int = 10**MAX_DIGITS


def _context(digits: int) -> Context:
    # Results too small for Emin become 0, which keeps every number short enough to write out.
    return Context(prec=digits, rounding=ROUND_HALF_EVEN, Emin=-999, Emax=MAX_EMAX, capitals=1, clamp=0)


CONTEXT = _context(28)
# Wide enough to hold any sum of numbers that are within the limits.
EXACT = _context(2000)

_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ON_DECIMALS = {"+": CONTEXT.add, "-": CONTEXT.subtract, "*": CONTEXT.multiply, "/": CONTEXT.divide}


def fits(number: Number) -> bool:
    return -MAX_MAGNITUDE < number < MAX_MAGNITUDE


def remainder(left: Number, right: Number) -> Number:
    """With the sign of `left`; `right` is not zero."""
    if isinstance(left, int) and isinstance(right, int):
        return -(-left % abs(right)) if left < 0 else left % abs(right)
    # The whole quotient must fit the context, however far apart the two sizes are.
    digits = Decimal(left).adjusted() - Decimal(right).adjusted() + 2
    context = EXACT if digits <= EXACT.prec else _context(digits)
    return CONTEXT.plus(context.remainder(left, right))


def calculate(operators: Sequence[str], first: Number, *others: Number) -> Number | None:
    """A run of operators, from the left. None after a division by zero or past the largest number."""
    result = first
    for sign, operand in zip(operators, others, strict=True):
        if sign in ("/", "MOD") and not operand:
            return None
        if sign == "MOD":
            result = remainder(result, operand)
        elif sign != "/" and isinstance(result, int) and isinstance(operand, int):
            result = _ON_INTEGERS[sign](result, operand)
        else:
            result = _ON_DECIMALS[sign](result, operand)
        if not fits(result):
            return None
    return result


def _exact_sum(values: Sequence[Number]) -> Number:
    if Decimal in map(type, values):
        return reduce(EXACT.add, values, Decimal(0))
    return sum(values)


def total(values: Sequence[Number]) -> Number:
    """Rounded once, so the order of the values never shows."""
    exact = _exact_sum(values)
    return exact if isinstance(exact, int) else CONTEXT.plus(exact)


def average(addends: Sequence[Number], count: int) -> Decimal | None:
    return CONTEXT.divide(_exact_sum(addends), count) if count else None


def _whole(number: Number, rounding: str) -> int | None:
    if isinstance(number, int):
        return number
    return int(number.to_integral_value(rounding, EXACT)) if fits(number) else None


def floor(number: Number) -> int | None:
    return _whole(number, ROUND_FLOOR)


def ceiling(number: Number) -> int | None:
    return _whole(number, ROUND_CEILING)


def rounded(number: Number, places: int | None = None) -> Number | None:
    """Halves go away from zero. An integer stays one, and so does a number rounded to tens or more."""
    if places is None:
        return _whole(number, ROUND_HALF_UP)
    if abs(places) > MAX_DIGITS or not fits(number):
        return None
    if isinstance(number, int) and places >= 0:
        return number
    result = Decimal(number).quantize(Decimal((0, (1,), -places)), ROUND_HALF_UP, EXACT)
    return int(result) if places < 0 else EXACT.plus(result)


def absolute(number: Number) -> Number:
    return abs(number) if isinstance(number, int) else number.copy_abs()


def power(base: Number, exponent: Number) -> Decimal | None:
    try:
        result = CONTEXT.power(CONTEXT.plus(base), CONTEXT.plus(exponent))
    except DecimalException:
        return None
    return result if result.is_finite() and fits(result) else None
