"""Statements that are made so often that the ORM, or even Django's cursor, would cost more than they do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.db import connections, transaction

type Row = tuple[Any, ...]
# A statement and its values.
type Query = tuple[str, Row]


class Sql:
    """The driver's own cursor on this thread's connection, so it takes part in Django's transactions.

    Placeholders are `%s`. `keep_plans` has PostgreSQL plan each statement once, which suits those whose best
    plan stays the same as their tables grow.
    """

    def __init__(self, *, keep_plans: bool = False) -> None:
        connection: Any = connections["default"]
        connection.validate_no_broken_transaction()
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        self.connection, self._errors = connection, connection.wrap_database_errors
        self.is_sqlite: bool = connection.vendor == "sqlite"
        self._keep_plans = keep_plans
        driver = connection.connection
        with self._errors:
            self._cursor = driver.cursor() if self.is_sqlite else connection.Database.Cursor(driver)

    def rows(self, statement: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Row]:
        with self._errors:
            if self.is_sqlite:
                return list(self._cursor.execute(statement.replace("%s", "?"), values))
            cursor = self._cursor.execute(statement, values, prepare=self._keep_plans)
            return [] if cursor.rownumber is None else cursor.fetchall()

    def first(self, statement: str, values: Sequence[object]) -> Row | None:
        return next(iter(self.rows(statement, values)), None)

    def for_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._errors:
            self._cursor.executemany(statement.replace("%s", "?") if self.is_sqlite else statement, rows)

    def atomically(self, work: Callable[[Sql], None]) -> None:
        """`work` must not open a transaction of Django's."""
        if self.connection.in_atomic_block or not self.is_sqlite:
            with transaction.atomic():
                work(self)
        else:
            self.rows("BEGIN IMMEDIATE")
            with self._errors, self.connection.connection:
                work(self)
