import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal, localcontext
from pathlib import Path

import pytest

from engine.language.printer import quote
from rulewright import LimitError, Limits, LoopError, Ruleset, RunError

SCORING = """
FUNCTION Score(Person, date): integer
ACTION Send(Person, date)
FACT Person
  Born: date
  Tags: list of text
RULE "Good" IF Score(Person, Person.Born) > 5 THEN Send(Person, Person.Born); Append(Person.Tags, "sent")
RULE "Best" IF Score(Person, Person.Born) > 8 THEN Halt
"""
PERSON = {"Person": {"Born": "2000-01-31", "Tags": []}}


def test_the_host_gets_its_own_copies_and_a_shared_call_is_made_once():
    heard = []

    def Score(person, born):
        heard.append(born)
        return "7"

    def Send(person, born):
        person["Tags"].append("meddled")

    result = Ruleset.parse(SCORING, [Score, Send]).run(PERSON)
    assert heard == [date(2000, 1, 31)]
    assert result.calls == [{"action": "Send", "args": [PERSON["Person"], "2000-01-31"]}]
    assert result.facts["Person"][0]["Tags"] == ["sent"]


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({"score": print}, "the FUNCTION Score is not registered by the host. Did you mean score"),
        ({"Score": lambda *_: "high"}, "the result of Score does not fit: expected a whole number"),
        ({"Score": lambda *_: {}["x"]}, "Score raised KeyError"),
    ],
)
def test_a_host_fault_names_the_rule(functions, message):
    with pytest.raises(RunError, match=f'Rule "Good": {message}') as caught:
        Ruleset.parse(SCORING, functions).run(PERSON)
    assert caught.value.rule == "Good"


def test_the_same_text_with_another_host_does_not_meet_the_first():
    low, high = (Ruleset.parse(SCORING, {"Score": lambda *_, score=score: score}) for score in (0, 9))
    assert (low.run(PERSON).fired, high.run(PERSON).fired) == ([], ["Good", "Best"])


def test_threads_share_one_ruleset():
    ruleset = Ruleset.parse(
        'FACT C\n  N: integer\n  To: integer\nRULE "Up" IF C.N < C.To THEN C.N = C.N + 1; Update(C)'
    )
    goals = range(3000, 3040)
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda goal: ruleset.run({"C": {"N": 0, "To": goal}}), goals)
    assert [len(result.fired) for result in results] == list(goals)


def test_the_hosts_decimal_context_changes_nothing():
    with localcontext(prec=2):
        values = Ruleset.parse('VALUE X: decimal\nRULE "r" IF true THEN X = X * 3').run({"X": 1.2345}).values
    assert values == {"X": Decimal("3.7035")}


def test_the_library_loads_no_django():
    code = "import sys, rulewright; rulewright.Ruleset.parse('').run(); sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0


def test_an_authors_text_never_reaches_generated_code():
    text = "'\"); raise SystemExit  # {marker} \\"
    ruleset = Ruleset.parse(f"""
FACT marker
  marker: text AT {quote(text)}
  raise: text
RULE {quote(text)} GROUP {quote(text)} IF marker.marker = {quote(text)}
THEN marker.raise = {quote(text)} + marker.marker
""")
    result = ruleset.run({"marker": {text: text}})
    assert (result.fired, result.facts["marker"][0]["raise"]) == ([text], text * 2)
    assert not any("marker" in code for code in ruleset._machine(None)._module.factories)


NUMBERS = 'FACT N\n  V: integer\nVALUE X: integer DEFAULT 2\nVALUE T: text DEFAULT "ab"\n'
MANY = {"N": [{"V": value} for value in range(2000)]}


@pytest.mark.parametrize(
    ("rule", "limits", "message"),
    [
        ("FOR a: N, b: N, c: N IF a.V * b.V * c.V < 0 THEN Halt", Limits(seconds=0.05), "time limit"),
        (
            "FOR a: N IF EXISTS(b: N WHERE EXISTS(c: N WHERE a.V * b.V * c.V < 0)) THEN Halt",
            Limits(seconds=0.05),
            "time limit",
        ),
        ("IF true THEN Assert new N(V = N.V)", Limits(facts=3000), "limit of 3,000 facts"),
        ("IF true THEN Halt", Limits(facts=1999), "limit of 1,999 facts"),
    ],
)
def test_a_run_stops_at_its_hosts_limits(rule, limits, message):
    with pytest.raises(LimitError, match=message):
        Ruleset.parse(f'{NUMBERS}RULE "r" {rule}').run(MANY, limits=limits)


def test_a_run_that_fills_memory_is_stopped():
    text = "LIMIT 2000 FIRINGS\nFACT Page\n  Text: text\n"
    text += 'RULE "r" IF true THEN Assert new Page(Text = Page.Text + "x")'
    with pytest.raises(LimitError, match="memory limit of 20 MB"):
        Ruleset.parse(text).run({"Page": {"Text": "x" * 900_000}}, limits=Limits(megabytes=20))


@pytest.mark.parametrize(
    ("action", "message"), [("X = X * X", "grew past 100 digits"), ("T = T + T", "longer than 1,000,000")]
)
def test_a_value_cannot_grow_for_ever(action, message):
    with pytest.raises(RunError, match=message):
        Ruleset.parse(f'{NUMBERS}RULE "r" IF N.V = 0 THEN {action}; Update(N)').run({"N": {"V": 0}})


def test_the_loop_guard_names_the_rules_that_keep_firing_and_no_other():
    ruleset = Ruleset.parse(f"""{NUMBERS}
RULE "Once" PRIORITY 1 IF true THEN X = 0
RULE "Ping" IF X = 0 THEN X = 1
RULE "Pong" IF X = 1 THEN X = 0
""")
    with pytest.raises(LoopError, match=r'100,000 firings. Still firing: "P[io]ng", "P[io]ng"\.'):
        ruleset.run()


def test_the_default_guard_grows_with_the_input():
    ruleset = Ruleset.parse(f'{NUMBERS}RULE "r" IF true THEN Assert(N)')
    with pytest.raises(LoopError, match="200,000 firings"):
        ruleset.run(MANY)
