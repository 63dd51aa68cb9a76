import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import indent

from engine.errors import RulewrightError
from engine.executor.limits import Limits
from engine.testing.answers import Functions
from engine.testing.coverage import Coverage, coverage_of
from engine.testing.judging import Judge
from engine.testing.junit import Suite, junit_xml
from engine.testing.reading import MAX_LENGTH, SUFFIX, read_tests
from engine.wording import counted
from rulewright.cli.files import load_rules, naming, opening
from rulewright.cli.host import run_file

MOST_NAMED = 10


def perform(options: Namespace) -> int:
    if options.tests and len(options.paths) > 1:
        raise RulewrightError("With --tests, name one file of rules.")
    if options.tests:
        pairs = [(Path(options.paths[0]), Path(options.tests))]
    else:
        pairs = [pair for argument in options.paths for pair in _pairs(Path(argument))]
    with redirect_stdout(sys.stderr):
        host = vars(run_file(options.functions)) if options.functions else {}
    suites, sound = [], True
    for rules, tests in pairs:
        try:
            suite, coverage = _run(rules, tests, host, Limits(seconds=options.seconds))
        except RulewrightError as error:
            print(error, file=sys.stderr)
            suite, sound = Suite(str(rules), error=str(error)), False
        else:
            sound &= _report(suite, coverage, options.min_coverage)
        suites.append(suite)
    if options.junit:
        with opening(options.junit):
            Path(options.junit).parent.mkdir(parents=True, exist_ok=True)
            Path(options.junit).write_bytes(junit_xml(suites))
    return int(not sound)


def _pairs(path: Path) -> list[tuple[Path, Path]]:
    """Files of rules, each with its file of tests."""
    if not path.is_dir() and not path.name.endswith(SUFFIX):
        return [(path, path.with_name(path.stem + SUFFIX))]
    found = sorted(path.rglob(f"*{SUFFIX}")) if path.is_dir() else [path]
    if not found:
        raise RulewrightError(f"{path}: no file in this folder ends in {SUFFIX}.")
    return [(each.with_name(each.name.removesuffix(SUFFIX) + ".rules"), each) for each in found]


def _run(rules: Path, file: Path, host: Functions, limits: Limits) -> tuple[Suite, Coverage]:
    ruleset = load_rules(str(rules))
    with naming(str(file)), file.open(encoding="utf-8-sig") as stream:
        if not (tests := read_tests(stream.read(MAX_LENGTH + 1))):
            raise RulewrightError("it holds no test.")
    judge = Judge(ruleset, host, limits)
    with redirect_stdout(sys.stderr):
        verdicts = [judge.verdict(test) for test in tests if not test.skip]
    skipped = [test for test in tests if test.skip]
    return Suite(str(rules), verdicts, skipped), coverage_of(ruleset.program, verdicts)


def _report(suite: Suite, coverage: Coverage, least: float) -> bool:
    failed = [verdict for verdict in suite.verdicts if not verdict.passed]
    for verdict in failed:
        print(f"FAILED {verdict.name}", *(indent(str(check), "  ") for check in verdict.failures), sep="\n")
    for test in suite.skipped:
        print(f"SKIPPED {test.name}: {test.skip}")
    counts = {
        "passed": len(suite.verdicts) - len(failed),
        "failed": len(failed),
        "skipped": len(suite.skipped),
    }
    print(f"{suite.name}:", ", ".join(f"{count:,} {word}" for word, count in counts.items() if count))
    for noun, share in (("rule", coverage.rules), ("table row", coverage.rows)):
        if share.total:
            print(f"  {share.covered:,} of {counted(share.total, noun)} fired")
            for name in share.missed[:MOST_NAMED]:
                print(f"    never: {name}")
            if more := len(share.missed[MOST_NAMED:]):
                print(f"    and {more:,} more")
    if coverage.percent < least:
        print(f"  Coverage is {coverage.percent:.4g}%, below the {least:g}% that is required.")
    return not failed and coverage.percent >= least
