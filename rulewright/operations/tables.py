"""The rows of any table as MessagePack, in a form that either database can take back."""

from collections.abc import Iterator
from itertools import batched
from typing import IO, Any

from django.db import connection, models
from django.db.models.functions import Cast
from msgspec import msgpack

ROWS_AT_ONCE = 200
_LENGTH_BYTES = 8

type Table = type[models.Model]


def columns_of(table: Table) -> list[Any]:
    return [field for field in table._meta.local_concrete_fields if not field.generated]


def write_rows(table: Table, file: IO[bytes]) -> int:
    # JSON goes as its text, which keeps every digit and tells null from NULL.
    chosen = [
        Cast(each.name, models.TextField()) if _is_json(each) else each.attname for each in columns_of(table)
    ]
    rows = table._base_manager.order_by().values_list(*chosen).iterator(ROWS_AT_ONCE)
    count = 0
    for some in batched(rows, ROWS_AT_ONCE, strict=False):
        packed = msgpack.encode(some)
        file.write(len(packed).to_bytes(_LENGTH_BYTES) + packed)
        count += len(some)
    return count


def insert_rows(table: Table, names: list[str], file: IO[bytes]) -> int:
    """Past the models, whose `save` would stamp or refuse a row."""
    fields, quote = {each.column: each for each in columns_of(table)}, connection.ops.quote_name
    statement = "INSERT INTO {} ({}) VALUES ({})".format(
        quote(table._meta.db_table), ", ".join(map(quote, names)), ", ".join(["%s"] * len(names))
    )
    count = 0
    with connection.cursor() as cursor:
        for some in _batches(file):
            rows = [
                [_stored(fields[name], value) for name, value in zip(names, row, strict=True)] for row in some
            ]
            cursor.executemany(statement, rows)
            count += len(rows)
    return count


def _batches(file: IO[bytes]) -> Iterator[list[list[Any]]]:
    while length := file.read(_LENGTH_BYTES):
        yield msgpack.decode(file.read(int.from_bytes(length)))


def _is_json(field: Any) -> bool:
    return isinstance(field, models.JSONField)


def _stored(field: Any, value: Any) -> Any:
    if (
        value is None
        or isinstance(value, int)
        or isinstance(field, models.CharField | models.TextField | models.JSONField)
    ):
        return value
    return field.get_db_prep_save(field.to_python(value), connection)
