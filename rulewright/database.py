"""What a command does before it uses the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection

from engine.errors import RulewrightError


@contextmanager
def opened_database() -> Iterator[None]:
    """Sets Django up. A wrong setting or a fault of the database becomes a plain message."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
    try:
        try:
            django.setup()
        except OSError as error:
            raise RulewrightError(f"Cannot use the data folder: {error}. Set RULEWRIGHT_DATA.") from error
        except ValueError as error:
            raise ImproperlyConfigured(error) from error
        yield
    except DatabaseError as error:
        raise RulewrightError(f"Cannot use the database: {error}") from error
    except ImproperlyConfigured as error:
        raise RulewrightError(f"A setting is wrong: {error}") from error


def prepare_database() -> None:
    """For a process that will run rules."""
    with opened_database():
        from tracking.host import provided

        # So that a host module with a fault stops the start, and not every run.
        provided()
        bring_up_to_date()


def bring_up_to_date() -> None:
    """Migrates, and gives a new database its examples."""
    from rulewright.first_start import load_examples

    # Servers that share PostgreSQL may start together. If one fails, its end frees the lock.
    if shared := connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(hashtext('rulewright migrate'))")
    call_command("migrate", interactive=False, verbosity=0)
    load_examples()
    if shared:
        connection.cursor().execute("SELECT pg_advisory_unlock_all()")
