"""The arguments of the subcommands that look after a server's database."""

from typing import Any


def add_server_commands(commands: Any) -> None:
    token = commands.add_parser(
        "token",
        help="create an API token and print it",
        description="Prints a new token, which cannot be shown again. Revoke it on the API tokens page.",
    )
    token.add_argument("name", metavar="NAME", help="the service account, which is created if need be")
    token.add_argument("--role", required=True, help="viewer, runner, author, publisher or admin")
    token.add_argument(
        "--ruleset",
        metavar="SLUG",
        action="append",
        default=[],
        help="limit it to this ruleset (may be repeated)",
    )
    token.add_argument("--note", default="", type=lambda text: text[:200], help="where it is used")

    backup = commands.add_parser(
        "backup",
        help="write everything in the database to one file",
        description="Takes a consistent copy, also while the server runs. Nothing in it is masked.",
    )
    backup.add_argument("file", metavar="FILE", help="the file to write")

    restore = commands.add_parser(
        "restore",
        help="fill the database from a backup",
        description="Restores all of a backup or none, into SQLite or PostgreSQL. Stop the server first.",
    )
    restore.add_argument("file", metavar="FILE", help="a file that `rulewright backup` wrote")
    restore.add_argument("--replace", action="store_true", help="delete all that the database holds now")
