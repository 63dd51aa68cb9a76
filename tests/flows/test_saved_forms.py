"""A definition as people save, paste and mistype it: the clean one's result, or the cause."""

import json
import unicodedata

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import RulesError
from engine.flows.actions.performer import Performer
from engine.flows.checker import check_flow
from engine.flows.data import decode
from engine.flows.memory import MemoryRunner
from tests.flows.cases import CASES, text_of

CLEAN = """\
Type: StateMachine
SpecVersion: v1
Name: Test
StartAt: Café break
States:
  - Type: Wait
    Name: Café break
    Seconds: 0
    GlobalConstructor:
      word: hello
    Next: Say
  - Type: Task
    Name: Say
    Action: FC:InvokeFunction
    Timeout: 60
    Parameters:
      resourceArn: upper
      body.$: $Global.word
    End: true
"""
AS_JSON = json.dumps(yaml.safe_load(CLEAN), indent="\t")

ALIKE = {
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "document markers": f"%YAML 1.2\n---\n{CLEAN}...\n",
    "JSON": AS_JSON,
    "JSON from Windows": "\ufeff" + AS_JSON.replace("\n", "\r\n"),
    "JSON with a last comma": AS_JSON.replace("true", "true,"),
    "fields in another case": CLEAN.replace("Type:", "type:").replace(
        "GlobalConstructor", "globalConstructor"
    ),
    "words in another case": CLEAN.replace("Wait", "WAIT").replace("v1", "V1").replace("true", "TRUE"),
    "parameters in another case": CLEAN.replace("body.$", "Body.$").replace("resourceArn", "ResourceARN"),
    "spaces around keys and names": AS_JSON.replace('"Next": "Say"', '"Next ": " Say "'),
    "a number as text": CLEAN.replace("60", '"60"'),
    "a computed number as text": CLEAN.replace("Seconds: 0", """Seconds.$: '"0"'"""),
    "a decomposed accent": CLEAN.replace("é", unicodedata.normalize("NFD", "é"), 1),
    "a no-break space in a name": CLEAN.replace("é b", "é\xa0b", 1),
    "a joined emoji in a name": CLEAN.replace("Say", "Say 👩\u200d💼"),
}
REFUSED = {
    "Markdown code block": f"```yaml\n{CLEAN}```",
    "no-break space, as": CLEAN.replace("Type: ", "Type:\xa0", 1),
    "This is a no-break space": CLEAN.replace("      word", "  \xa0\xa0\xa0\xa0word"),
    "comment starts with #": AS_JSON.replace("\n", "\n// Ours\n", 1),
    "not tabs": CLEAN.replace("  - ", "\t- "),
    "straight quotes": CLEAN.replace("$Global.word", "“hello”"),
    "must be a number": CLEAN.replace("60", '"1.000"'),
    "no field next": CLEAN.replace("Next: Say", "Next: Say\n    next: Elsewhere"),
}


@pytest.mark.parametrize("form", ALIKE)
def test_it_runs_like_the_clean_file(form):
    flow = check_flow(ALIKE[form])
    ledger = MemoryRunner(Performer(None, None, {"upper": str.upper}).perform, None, {}).run(flow, "e", b"{}")
    assert (decode(ledger.progress.output)["Body"], flow.findings) == ("HELLO", [])


@pytest.mark.parametrize("cause", REFUSED)
def test_it_is_refused_with_the_cause(cause):
    with pytest.raises(RulesError) as refusal:
        check_flow(REFUSED[cause])
    assert cause in refusal.value.problems[0].message


def test_curly_quotes_around_a_string_are_pointed_out():
    assert [each.code for each in check_flow(CLEAN.replace("hello", "“hello”")).findings] == ["curly-quotes"]


_TEXTS = [text_of(case.values[0]) for case in CASES]
_SCRAPS = [
    *":-[]{}&*!|>'\"#%@`?\t\n\\é\xa0\x85",
    "",
    "~",
    "[]",
    "{}",
    "<<: ",
    "&a ",
    "*a",
    ".$",
    "1e99",
    "-1",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.sampled_from(_TEXTS), st.randoms())
def test_a_damaged_definition_is_a_flow_or_has_mistakes_with_places(text, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(text))
        text = text[:start] + random.choice(_SCRAPS) + text[start + random.choice((0, 1, 5, 20)) :]
    try:
        assert check_flow(text).states
    except RulesError as refusal:
        assert all(each.line > 0 and each.column > 0 and each.message for each in refusal.problems)
