import subprocess
import sys
from pathlib import Path

import pytest

from rulewright import cli
from tests.browsing import EXAMPLES
from tests.flows.cases import CASES, FUNCTIONS, assert_as_expected, exact, flow_text, text_of

RACE = """
- Type: Parallel
  Name: A
  Branches:
    - {StartAt: L, States: [{Type: Succeed, Name: L, GlobalConstructor: {k: 1}}]}
    - {StartAt: R, States: [{Type: Succeed, Name: R, GlobalConstructor: {k: 2}}]}
  End: true
"""
ASK = "- {Type: Task, Name: A, Action: Person:Ask, Parameters: {question: Well}, End: true}"


@pytest.fixture
def flow(tmp_path, capfd, monkeypatch):
    """Runs `rulewright flow` on a file with this text. Gives the status, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def flow(text, *arguments, task="run"):
        (tmp_path / "flow.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli.perform(["flow", task, "flow.yaml", *arguments]), *capfd.readouterr()

    return flow


@pytest.mark.parametrize("case", CASES)
def test_worked_example(case, flow, tmp_path):
    files = {"in.json": case.get("input", "{}"), "functions.py": FUNCTIONS, **case.get("files", {})}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    status, output, errors = flow(text_of(case), "--input", "in.json", "--functions", "functions.py")
    if "error" in case:
        assert (status, output) == (1, "")
        assert all(words in errors for words in case["error"]), errors
    else:
        assert_as_expected(case, exact(output))
        assert status == ("code" in case)


def test_a_finding_is_shown_and_stops_only_a_strict_check(flow):
    status, _, errors = flow(flow_text(RACE))
    assert status == 0
    assert "warning [global-race]: line 10" in errors
    assert flow(flow_text(RACE), task="check")[0] == 0
    assert flow(flow_text(RACE), "--strict", task="check")[0] == 1


def test_a_callback_is_answered_from_the_command_line(flow):
    status, output, errors = flow(flow_text(ASK), "--answer", 'A={"answer": "yes"}', "--history")
    assert (status, exact(output)["output"]) == (0, {"answer": "yes"})
    assert "CallbackAnswered" in errors


def test_a_callback_that_cannot_come_stops_the_run(flow):
    status, output, _ = flow(flow_text(ASK))
    assert (status, exact(output)["status"]) == (1, "Stopped")
    assert "callback of A" in exact(output)["error"]["Detail"]


def test_a_file_saved_on_windows_runs_alike(flow):
    text = flow_text("- Type: Pass\n  Name: A\n  OutputConstructor:\n    note: |\n      é\n  End: true\n")
    assert flow("\ufeff" + text.replace("\n", "\r\n")) == flow(text)
    assert "save the file as UTF-8" in flow(text.encode("cp1252"))[2]


def test_an_input_over_the_limit_is_refused(flow, tmp_path):
    (tmp_path / "in.json").write_text(f'{{"text": "{"x" * 70_000}"}}')
    assert flow(flow_text(ASK), "--input", "in.json") == (
        1,
        "",
        "The input is 70,011 bytes, and the limit is 64 KiB.\n",
    )


def test_a_ruleset_is_only_ever_a_file_beside_the_flow(flow, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "other.rules").write_text('VALUE A: integer\nRULE "r" IF true THEN A = 1')
    task = "- {Type: Task, Name: A, Action: Rules:Execute, Parameters: {ruleset: inner/other}, End: true}"
    assert exact(flow(flow_text(task))[1])["error"]["Code"] == "Rules.NotFound"


def test_the_example_runs_without_django():
    script = "import sys, rulewright.cli as c; c.perform(sys.argv[1:]); assert 'django' not in sys.modules"
    folder = EXAMPLES / "loan"
    arguments = [
        "flow",
        "run",
        folder / "loan-application.yaml",
        "--input",
        folder / "loan-application.input.json",
    ]
    answer = ["--answer", 'Ask an underwriter={"answer": "Approve"}']
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments, *answer], capture_output=True, check=True
    )
    assert exact(done.stdout)["output"] == {"Message": "Dear Applicant A, your loan of 180000 is approved."}
    assert b"warning" not in done.stderr


@pytest.mark.parametrize(
    ("claim", "answer", "outcome"),
    [
        ("broken-windscreen.json", "Decline", ("paid", "the rules")),
        ("claim-handling.input.json", "Approve", ("paid", "a handler")),
        ("claim-handling.input.json", "Decline", ("refused", "a handler")),
    ],
)
def test_a_claim_is_decided_by_the_rules_or_by_a_handler(flow, claim, answer, outcome):
    folder = EXAMPLES / "claims"
    Path("claims.rules").write_bytes((folder / "claims.rules").read_bytes())
    options = "--input", str(folder / claim), "--answer", f'Ask a handler={{"answer": "{answer}"}}'
    output = exact(flow((folder / "claim-handling.yaml").read_text(), *options)[1])["output"]
    assert (output["decision"], output["decidedBy"]) == outcome
