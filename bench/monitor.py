"""The monitor's figures: `python -m bench.monitor [--runs N] [--folder DIR]`.

Times are CPU time and the median of five tries. Recording flushes to disk: measure it on an idle machine.
"""

import os
from argparse import ArgumentParser
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command


def set_up_django(folder: str) -> None:
    """Never on the database of a real installation."""
    os.environ.update(DJANGO_SETTINGS_MODULE="rulewright.settings", RULEWRIGHT_DATA=folder, DATABASE_URL="")
    django.setup()
    call_command("migrate", verbosity=0)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=1_000_000, help="how many to store (default: %(default)s)"
    )
    parser.add_argument("--folder", help="keeps the database, about 1 KB a run, for the next time")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="rulewright-bench-") as scratch:
        set_up_django(options.folder or scratch)

        from bench.monitor_figures import report

        raise SystemExit(not report(options.runs))


if __name__ == "__main__":
    main()
