from argparse import Namespace
from pathlib import Path

from rulewright.cli.files import opening
from rulewright.database import opened_database
from rulewright.operations.backup import restore


def perform(options: Namespace) -> int:
    with opened_database(), opening(options.file):
        rows = restore(Path(options.file), replace=options.replace)
    print(f"Restored {rows:,} rows from {options.file}")
    return 0
