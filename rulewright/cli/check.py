import sys
from argparse import Namespace
from collections.abc import Iterator

import msgspec

from engine.errors import Problem, RulesError, RulewrightError
from engine.lints.findings import Finding
from engine.lints.review import review
from engine.wording import counted
from rulewright.cli.files import every_model, opening


class Report(msgspec.Struct):
    """Of one ruleset. A file that cannot be read has one error, at line 0."""

    file: str
    rules: int = 0
    errors: list[Problem] = []
    findings: list[Finding] = []

    @property
    def warnings(self) -> int:
        return sum(each.severity == "warning" for each in self.findings)


def perform(options: Namespace) -> int:
    reports = [report for name in options.rules for report in _reports(name)]
    if options.json:
        print(msgspec.json.format(msgspec.json.encode(reports)).decode())
    else:
        for report in reports:
            _show(report)
    return int(any(each.errors or (options.strict and each.warnings) for each in reports))


def _reports(name: str) -> Iterator[Report]:
    try:
        with opening(name):
            for place, model in every_model(name):
                found = review(model.declarations)
                errors = [problem for problems in found.problems for problem in problems]
                yield Report(place, len(found.program.rules), errors, found.findings)
    except RulesError as error:
        yield Report(name, errors=error.problems)
    except RulewrightError as error:
        yield Report(name, errors=[Problem(str(error).removeprefix(f"{name}: "), 0, 0, code="file")])


def _show(report: Report) -> None:
    for error in report.errors:
        print(f"{report.file}: {error if error.line else error.message}", file=sys.stderr)
    if report.errors:
        return
    for each in report.findings:
        print(f"{report.file}: line {each.line}: {each.severity} [{each.code}] {each.message}")
        if each.fix:
            print(f"    Fix: {each.fix.title}")
    counts = {"warning": report.warnings, "hint": len(report.findings) - report.warnings}
    outcome = ", ".join(counted(count, word) for word, count in counts.items() if count) or "no mistakes"
    print(f"{report.file}: {counted(report.rules, 'rule')}, {outcome}")
