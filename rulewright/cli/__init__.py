"""The `rulewright` command. Each subcommand imports what it needs, so that `run` and `check` start fast."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from engine.errors import RulewrightError
from rulewright.cli.arguments import parser

INTERRUPTED = 130


def main() -> NoReturn:
    # Searching the modules for garbage, above all at exit, would take a tenth of a small run's time.
    gc.freeze()
    # Output that Windows redirects would be in a code page, which lacks most characters.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.exit(perform(sys.argv[1:]))


def perform(arguments: Sequence[str]) -> int:
    """Gives the exit status."""
    options = parser().parse_args(arguments)
    try:
        status: int = import_module(f"rulewright.cli.{options.command}").perform(options)
        sys.stdout.flush()
    except RulewrightError as error:
        print(error, file=sys.stderr)
        return 1
    except MemoryError:
        print("The command was stopped, because there is no more memory.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
