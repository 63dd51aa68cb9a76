"""Lends each request the database connection that was given back last.

The server's threads take turns. With a connection each, SQLite would find at every request that another had
written, and would read all its pages again.
"""

from typing import Any

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from engine.spares import Spares


def with_warm_connections(application: Any) -> Any:
    spares = Spares(_shareable_connection)

    def serve(environ: dict[str, Any], start_response: Any) -> Any:
        connection = spares.take()
        connections["default"] = connection
        try:
            return application(environ, start_response)
        finally:
            del connections["default"]
            spares.give_back(connection)

    return serve


def _shareable_connection() -> BaseDatabaseWrapper:
    connection = connections.create_connection("default")
    connection.inc_thread_sharing()
    return connection
