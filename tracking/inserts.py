"""INSERT statements, written from the names of their columns."""

from collections.abc import Callable
from functools import cached_property
from operator import itemgetter

from django.db import models


class Insert:
    """Where a row with the same key exists, the `summed` columns are added to it."""

    def __init__(self, model: type[models.Model], columns: str, summed: str = "") -> None:
        self._meta, self._summed = model._meta, summed.split()
        self.columns = [*columns.split(), *self._summed]
        # From the values by column to a row for `statement`.
        self.row: Callable[[dict[str, object]], tuple[object, ...]] = itemgetter(*self.columns)

    @cached_property
    def statement(self) -> str:
        return self.of(f"VALUES ({', '.join(['%s'] * len(self.columns))})")

    def of(self, rows: str) -> str:
        """`rows` is a VALUES or a SELECT."""
        table = self._meta.db_table
        statement = f"INSERT INTO {table} ({', '.join(self.columns)}) {rows}"
        if not self._summed:
            return statement
        key = ", ".join(str(field.column) for field in self._meta.pk_fields)
        sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in self._summed)
        return f"{statement} ON CONFLICT ({key}) DO UPDATE SET {sums}"
