from argparse import Namespace
from pathlib import Path

from rulewright.cli.files import opening
from rulewright.database import opened_database
from rulewright.operations.backup import back_up


def perform(options: Namespace) -> int:
    with opened_database(), opening(options.file):
        rows = back_up(Path(options.file))
    print(f"Wrote {rows:,} rows to {options.file}")
    return 0
