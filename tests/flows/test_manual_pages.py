"""The manual's flows and commands give what it shows."""

import shlex

from rulewright import cli
from tests.flows.cases import exact
from tests.serving import CHECKOUT
from tests.test_manual import BLOCK


def blocks_of(name):
    return BLOCK.findall((CHECKOUT / "docs" / name).read_text(encoding="utf-8"))


def test_each_flow_gives_the_execution_that_follows_it(tmp_path, capfd):
    flow, given, compared = tmp_path / "flow.yaml", tmp_path / "in.json", 0
    for kind, text in blocks_of("flows.md"):
        if kind in ("yaml flow", "json input"):
            (flow if kind == "yaml flow" else given).write_text(text, encoding="utf-8")
        elif kind == "json execution":
            cli.perform(["flow", "run", str(flow), "--input", str(given)])
            output, errors = capfd.readouterr()
            assert (exact(output) | exact(text), errors) == (exact(output), "")
            compared += 1
    assert compared == 2


def test_the_commands_succeed(monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    commands = blocks_of("executions.md")[0][1].replace("\\\n", "").splitlines()
    assert [cli.perform(shlex.split(command)[1:]) for command in commands] == [0, 0]
