"""Lends each request the database connection that was given back last.

The server's threads take turns. With a connection each, SQLite would find at every request that another had
written, and would read all its pages again.
"""

from typing import Any

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper


def with_warm_connections(application: Any) -> Any:
    idle: list[BaseDatabaseWrapper] = []

    def serve(environ: dict[str, Any], start_response: Any) -> Any:
        try:
            connection = idle.pop()
        except IndexError:
            connection = connections.create_connection("default")
            connection.inc_thread_sharing()
        connections["default"] = connection
        try:
            return application(environ, start_response)
        finally:
            del connections["default"]
            idle.append(connection)

    return serve
