import json
import subprocess
import sys
from io import BytesIO, TextIOWrapper

import pytest

from tests.browsing import EXAMPLES

LOAN = str(EXAMPLES / "loan/loan.rules")
APPROVED, DECLINED = (sorted(map(str, EXAMPLES.glob(f"loan/{name}/*"))) for name in ("approved", "declined"))
HOSTED = """VALUE Score: integer
FUNCTION Rate(): integer
ACTION Tell(integer)
RULE "Rate it" IF true THEN Score = Rate(); Tell(Score)"""


def test_run_prints_the_result_as_json(rulewright):
    status, output, errors = rulewright("run", LOAN, *APPROVED)
    assert (status, errors) == (0, "")
    assert json.loads(output)["fired"] == ["Evaluate income", "Evaluate credit rating"]


def test_the_trace_leaves_the_output_as_it_is(rulewright):
    _, output, trace = rulewright("run", LOAN, *APPROVED, "--trace")
    assert output == rulewright("run", LOAN, *APPROVED)[1]
    assert (
        '2. Fired "Evaluate credit rating" for Application #1, CreditRating #1\n   Set Approved of' in trace
    )


def test_why_not_works_the_failed_test_through(rulewright):
    status, _, answer = rulewright("run", LOAN, *DECLINED, "--why-not", "Evaluate income")
    assert status == 0
    assert "65000 / 225000 = 0.289, not < 0.2" in answer


def test_why_not_is_asked_about_one_fact(rulewright):
    order = EXAMPLES / "order"
    asking = "run", str(order / "order.rules"), str(order / "two-orders.json"), "--why-not", "Bulk discount"
    assert (
        "did not fire for Line #3.\n  Line.Quantity >= 10 did not hold: 3,"
        in rulewright(*asking, "--for-fact", "line3")[2]
    )
    assert "no fact Line #4" in rulewright(*asking, "--for-fact", "Line #4")[2]


def test_facts_come_from_standard_input_and_the_clock_from_now(rulewright, monkeypatch):
    monkeypatch.setattr(sys, "stdin", TextIOWrapper(BytesIO(b'{"Days": 2}')))
    rules = 'VALUE Days: integer\nVALUE Due: date\nRULE "R" IF Days > 0 THEN Due = AddDays(Today(), Days)'
    _, output, _ = rulewright("run", "rules", "-", "--now", "2024-02-28", rules=rules)
    assert json.loads(output)["values"]["Due"] == "2024-03-01"


def test_a_file_supplies_host_functions_and_what_they_print_stays_out_of_the_json(rulewright):
    host = "def Rate():\n    return 700\n\ndef Tell(score):\n    print('told', score)\n"
    _, output, errors = rulewright("run", "rules", "--functions", "host", rules=HOSTED, host=host)
    assert (json.loads(output)["values"], errors) == ({"Score": 700}, "told 700\n")


def test_a_failed_run_still_shows_its_trace(rulewright):
    status, output, errors = rulewright("run", "rules", "--trace", rules=HOSTED)
    assert (status, output) == (1, "")
    assert errors.index('1. Fired "Rate it"') < errors.index("the FUNCTION Rate is not registered")


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        (["run", "nothing.rules"], {}, "nothing.rules: No such file or directory"),
        (["run", LOAN, "."], {}, ".: Is a directory"),
        (["run", LOAN, "f"], {"f": "{,}"}, "f: line 1, column 2: this is not valid JSON"),
        (["run", LOAN, "f"], {"f": '{"Aplication": {}}'}, "Did you mean Application?"),
        (["run", LOAN, "--why-not", "Evaluate incom"], {}, "Did you mean Evaluate income?"),
        (["check", "r"], {"r": 'RULE "R" IF Totl > 1 THEN Halt'}, "r: line 1, column 13:"),
        (["check", "r"], {"r": b"# ok\n# caf\xe9"}, "r: line 2: this is not UTF-8 text"),
        (["run", LOAN, "--functions", "h"], {"h": "def (:"}, "h: line 1: invalid syntax"),
        (["run", LOAN, "--functions", "h"], {"h": "\nimport nothing_here"}, "h: line 2: ModuleNotFoundError"),
    ],
)
def test_a_mistake_gets_a_message_that_says_where(rulewright, arguments, files, message):
    status, output, errors = rulewright(*arguments, **files)
    assert (status, output) == (1, "")
    assert message in errors


def test_check_goes_on_after_a_bad_file(rulewright):
    status, output, _ = rulewright("check", "nothing.rules", LOAN)
    assert (status, output) == (1, f"{LOAN}: 2 rules, no mistakes\n")


@pytest.mark.parametrize("start", [["-m", "rulewright"], ["manage.py"]])
@pytest.mark.parametrize("command", [["check", LOAN], ["run", LOAN, *APPROVED, "--trace"]])
def test_run_and_check_import_no_django(start, command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *start, *command],
        cwd=EXAMPLES.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    assert "engine.ruleset" in done.stderr
    assert "django" not in done.stderr
