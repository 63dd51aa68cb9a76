"""A backup: a zip of every table of every app, and the migrations that give those tables their shape."""

import os
from collections.abc import Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZIP_ZSTANDARD, BadZipFile, ZipFile, is_zipfile

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from msgspec import DecodeError, Struct, json

from engine.errors import RulewrightError
from rulewright.operations.tables import Table, columns_of, insert_rows, write_rows

FORMAT = 1
_MANIFEST = "manifest.json"
# Whoever holds a backup must not find a way into a live server in it.
_LEFT_EMPTY = {"django_session"}

type Migration = tuple[str, str]


class Manifest(Struct):
    format: int
    migrations: list[Migration]
    columns: dict[str, list[str]]


def back_up(path: Path) -> int:
    """Gives the number of rows. The file appears whole or not at all, readable by its owner alone."""
    executor = MigrationExecutor(connection)
    applied = sorted(executor.loader.applied_migrations)
    if not applied:
        raise RulewrightError("The database is empty. Set RULEWRIGHT_DATA or DATABASE_URL as for the server.")
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise RulewrightError(f"{path} exists and is not a backup, so it is left as it is.")
    tables = {name: table for name, table in _tables(executor, applied).items() if name not in _LEFT_EMPTY}
    columns = {name: [field.column for field in columns_of(table)] for name, table in tables.items()}
    count = 0
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete_on_close=False) as draft:
        with ZipFile(draft, "w", ZIP_ZSTANDARD) as archive, _snapshot():
            archive.writestr(_MANIFEST, json.encode(Manifest(FORMAT, applied, columns)))
            for name, table in tables.items():
                with archive.open(name, "w", force_zip64=True) as file:
                    count += write_rows(table, file)
        draft.flush()
        os.fsync(draft)
        draft.close()
        Path(draft.name).replace(path)
    return count


def restore(path: Path, *, replace: bool) -> int:
    """An older backup is loaded into the tables of its time, which are then migrated."""
    try:
        with ZipFile(path) as archive:
            manifest = json.decode(archive.read(_MANIFEST), type=Manifest)
            tables = _prepared_tables(manifest, replace)
            count = _load(archive, manifest, tables)
    except BadZipFile, KeyError, DecodeError, ZstdError, EOFError:
        raise RulewrightError(
            f"{path} is not a Rulewright backup, or is damaged. Nothing was restored."
        ) from None
    call_command("migrate", interactive=False, verbosity=0)
    return count


def _is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return {_MANIFEST, "auth_user"} <= set(archive.namelist())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Sees one moment of the database, and keeps no writer waiting."""
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        if sqlite:
            connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
        with transaction.atomic():
            if not sqlite:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def _tables(executor: MigrationExecutor, migrations: list[Migration]) -> dict[str, Table]:
    if unknown := set(migrations) - executor.loader.graph.nodes.keys():
        app, name = min(unknown)
        raise RulewrightError(f"This data is from a later release, which has {app}.{name}. Upgrade first.")
    every = executor.loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return {each._meta.db_table: each for each in every if each._meta.managed and not each._meta.proxy}


def _prepared_tables(manifest: Manifest, replace: bool) -> dict[str, Table]:
    if manifest.format != FORMAT:
        raise RulewrightError("This backup is from a later release. Upgrade first.")
    executor = MigrationExecutor(connection)
    tables, applied = _tables(executor, manifest.migrations), set(executor.loader.applied_migrations)
    if applied - set(manifest.migrations):
        raise RulewrightError("This backup is from an earlier release, so restore it into an empty database.")
    # Without an account nobody can have written anything, so all that is there is the examples.
    used = (
        "auth_user" in connection.introspection.table_names() and tables["auth_user"]._base_manager.exists()
    )
    if used and not replace:
        raise RulewrightError("The database is in use. To delete all that it holds, add --replace.")
    due, everything = set(manifest.migrations) - applied, executor.loader.graph.leaf_nodes()
    plan = [step for step in executor.migration_plan(everything) if (step[0].app_label, step[0].name) in due]
    executor.migrate(everything, plan)
    return tables


@transaction.atomic
def _load(archive: ZipFile, manifest: Manifest, tables: dict[str, Table]) -> int:
    """Foreign keys are checked at the commit, so the tables may come in any order."""
    operations, count = connection.ops, 0
    operations.execute_sql_flush(operations.sql_flush(no_style(), list(tables), reset_sequences=True))
    for name, columns in manifest.columns.items():
        with archive.open(name) as file:
            count += insert_rows(tables[name], columns, file)
    with connection.cursor() as cursor:
        for statement in operations.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    return count
