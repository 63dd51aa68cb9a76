#!/usr/bin/env python
import os
import sys

from rulewright import cli


def is_for_rulewright(command: str = "", *arguments: str) -> bool:
    """Django has a `check` and a `test` too. Ours are the ones that name a file."""
    if command in ("check", "test"):
        return any(each.endswith(".rules") for each in arguments)
    return command in ("run", "batch", "convert", "flow", "worker", "serve", "token", "backup", "restore")


if __name__ == "__main__":
    if is_for_rulewright(*sys.argv[1:]):
        cli.main()

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
    execute_from_command_line(sys.argv)
