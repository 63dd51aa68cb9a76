"""The commands in docs/api.md, run in order on a new installation, get the answers that it shows."""

import shlex
import subprocess
from decimal import Decimal
from json import loads

from tests.browsing import program
from tests.serving import CHECKOUT, FROM_CHECKOUT, environment, serving
from tests.test_manual import BLOCK

COMMAND = f'rulewright() {{ {shlex.join(FROM_CHECKOUT)} "$@"; }}\n'


def test_each_call_gets_the_answer_shown(tmp_path):
    program("curl")
    (_, first), *blocks = BLOCK.findall((CHECKOUT / "docs/api.md").read_text(encoding="utf-8"))
    calls, answers = blocks[::2], blocks[1::2]
    with serving(tmp_path) as server:
        script = first.replace("http://127.0.0.1:8000", server.url) + "echo\n".join(text for _, text in calls)
        variables = environment(tmp_path, no_proxy="*")
        printed = subprocess.check_output(
            ["sh", "-ec", COMMAND + script], cwd=CHECKOUT, env=variables, text=True
        )
    for line, (_, answer) in zip(printed.splitlines(), answers, strict=True):
        shown, found = (loads(each, parse_float=Decimal) for each in (answer, line))
        assert {key: found.get(key) for key in shown} == shown, line
