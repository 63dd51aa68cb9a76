"""Notices a spreadsheet's row of totals, which as one more fact would double every sum."""

import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal

from engine.errors import InputError
from engine.facts.sheets.reading import Row
from engine.values.numbers import EXACT

_LABEL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt|totaal|totale)\W*", re.IGNORECASE)
# A total that is shown rounded is saved rounded.
_ROUNDING = Decimal("0.01")


class Sums:
    def __init__(self) -> None:
        self._sums: defaultdict[int, Decimal] = defaultdict(Decimal)

    def add(self, row: Row, values: Mapping[int, object]) -> None:
        """Raises InputError for a row that is labelled as a total, and is one."""
        numbers = {at: v for at, v in values.items() if isinstance(v, int | Decimal) and v and v is not True}
        if _LABEL.fullmatch(next(filter(None, row.cells), "")) and any(
            at in self._sums and abs(EXACT.subtract(self._sums[at], number)) <= _ROUNDING
            for at, number in numbers.items()
        ):
            raise InputError("it adds up the rows above, so it would count them twice; delete it")
        for at, number in numbers.items():
            self._sums[at] = EXACT.add(self._sums[at], number)
