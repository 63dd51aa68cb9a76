"""The arguments of `rulewright test`."""

from argparse import ArgumentParser, ArgumentTypeError
from functools import partial


def _number(most: int, text: str) -> float:
    digits = text.removesuffix("%")
    if not (digits.replace(".", "", 1).isdecimal() and float(digits) <= most):
        raise ArgumentTypeError(f"{text} is not a number from 0 to {most}")
    return float(digits)


def add_test_arguments(test: ArgumentParser) -> None:
    test.description = (
        "Runs the tests in NAME.tests.yaml on NAME.rules, and shows which rules they made fire. "
        "No ACTION is performed. Exits with 1 if a test fails."
    )
    test.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        default=["."],
        help=".rules files, or folders to search; default: .",
    )
    test.add_argument("--tests", metavar="FILE", help="the tests, where they are not beside the rules")
    test.add_argument("--junit", metavar="FILE", help="write the results there as JUnit XML")
    test.add_argument(
        "--min-coverage",
        metavar="PERCENT",
        type=partial(_number, 100),
        default=0,
        help="fail if fewer of a ruleset's rules and table rows fire",
    )
    test.add_argument(
        "--functions", metavar="FILE", help="a Python file with the FUNCTIONs for which a test has no answer"
    )
    test.add_argument(
        "--seconds",
        metavar="N",
        type=partial(_number, 86_400),
        default=60,
        help="the time limit of one test; default: %(default)s",
    )
