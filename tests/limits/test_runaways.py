"""Rules that would take all the time or memory are stopped, also where nobody set a limit."""

import json
import time

import pytest
from lxml import etree

from engine.executor import limits
from engine.language import words
from engine.tracing import recorder
from engine.tracing.events import Omitted
from rulewright import InputError, LimitError, Limits, RulesError, Ruleset, RunError
from tests.service.samples import HUGE_JOIN, NUMBERS, SLOW_XPATH, document, error

TYPE = "FACT N\n  V: integer\n  T: text\n  L: list of text\nACTION Say(text)\n"
LONG = {"N": {"V": 2, "T": "x" * 500_000}}


def rule(condition, actions="Halt"):
    return f'{TYPE}RULE "R" IF {condition} THEN {actions}\n'


@pytest.fixture
def narrow(monkeypatch):
    """The default limits, made small so that they are reached soon."""
    monkeypatch.setattr(limits, "DEFAULT_SECONDS", 0.05)
    monkeypatch.setattr(limits, "_SECONDS_BEFORE_DEFAULT_CHECKS", 0)


SLOW = {
    "join": (HUGE_JOIN, NUMBERS),
    "nested counts": (rule("COUNT(a: N WHERE COUNT(b: N WHERE a.V * b.V * N.V < 0) > 0) > 0"), NUMBERS),
    "slow loop": (rule("N.V > 0", "N.T = Upper(N.T); Update(N)"), LONG),
}


@pytest.mark.parametrize(("rules", "facts"), SLOW.values(), ids=list(SLOW))
def test_a_slow_run_ends_by_default(rules, facts, narrow, rulewright):
    with pytest.raises(LimitError, match="time limit"):
        Ruleset.parse(rules).run(facts)
    session = Ruleset.parse(rules).session()
    session.assert_fact(facts)
    with pytest.raises(LimitError, match="time limit"):
        session.fire()
    status, _, errors = rulewright("run", "r", "f", r=rules, f=json.dumps(facts))
    assert (status, "time limit" in errors) == (1, True)


def test_a_run_that_fills_the_memory_ends_by_default(narrow, monkeypatch):
    monkeypatch.setattr(limits, "DEFAULT_SECONDS", 20)
    monkeypatch.setattr(limits, "DEFAULT_MEGABYTES", 20)
    growing = rule("N.V > 0", 'Append(N.L, N.T + "y"); Update(N)')
    with pytest.raises(LimitError, match="memory limit of 20 MB"):
        Ruleset.parse(growing).run({"N": {"V": 1, "T": "x" * 20_000}})


def test_the_default_limits_widen_with_the_limit_on_firings_and_yield_to_the_hosts(narrow, monkeypatch):
    monkeypatch.setattr(limits, "DEFAULT_SECONDS", 1e-9)
    counting, facts = rule("N.V < 5000", "N.V = N.V + 1; Update(N)"), {"N": {"V": 0}}
    with pytest.raises(LimitError):
        Ruleset.parse(counting).run(facts)
    assert len(Ruleset.parse(counting).run(facts, limits=Limits()).fired) == 5000
    assert len(Ruleset.parse(f"LIMIT {10**17} FIRINGS\n{counting}").run(facts).fired) == 5000


def test_waiting_for_the_host_does_not_count_against_the_default_limit(narrow):
    def say(text):
        time.sleep(0.1 if text == "300" else 0)

    ruleset = Ruleset.parse(rule("N.V < 600", "Say(Text(N.V)); N.V = N.V + 1; Update(N)"), {"Say": say})
    assert len(ruleset.run({"N": {"V": 0}}).calls) == 600


GROWING = {
    "text": (rule("N.V > 0", "N.T = N.T + N.T; Update(N)"), "longer than 1,000,000 characters"),
    "number": (rule("N.V > 0", "N.V = N.V * N.V; Update(N)"), "past 100 digits"),
    "list": (rule("true", f"N.L = [{'N.T, ' * 2000}N.T]"), "result would be larger"),
    "calls": (rule("N.V < 2000", "Say(N.T); N.V = N.V + 1; Update(N)"), "result would be larger"),
    "pattern": (rule(f'N.T MATCHES "{"[ab]*a[ab]{999}" * 3}"'), "too long for this pattern"),
}


@pytest.mark.parametrize(("rules", "cause"), GROWING.values(), ids=list(GROWING))
def test_what_grows_huge_is_refused_through_every_way_in(rules, cause, rulewright, api, make_ruleset):
    with pytest.raises(RunError, match=cause):
        Ruleset.parse(rules).run(LONG, limits=Limits(megabytes=1024))
    status, _, errors = rulewright("run", "r", "f", r=rules, f=json.dumps(LONG))
    assert (status, cause in errors) == (1, True)
    make_ruleset(rules)
    api.post("/api/rulesets/test/publish/")
    failure = error(api.post("/api/rulesets/test/runs/", LONG), 422)
    assert cause in failure["message"]
    assert api.get(f"/api/runs/{failure['run']}/why-not/", {"rule": "R"}).status_code == 200


def test_a_trace_of_long_texts_keeps_its_start_and_its_end():
    ruleset = Ruleset.parse(rule("N.V < 1000", "Say(N.T); N.V = N.V + 1; Update(N)"))
    ruleset.run(LONG, interceptor=(recording := recorder.Recorder(ruleset.program)))
    trace = recording.trace()
    assert type(trace.events[trace.gap]) is Omitted
    assert 0 < trace.gap < len(trace.events) - 1 < 1000


def xpath(path):
    return f'FACT Doc XML\n  N: text AT "{path}"'


TOO_MUCH = {
    "brackets": (rule("(" * 10_000 + "true" + ")" * 10_000), "nest 50 levels"),
    "negations": (rule("NOT " * 10_000 + "true"), "nest 50 levels"),
    "alternatives": (rule(" OR ".join(["N.V * 2 = 1"] * 2000)), "5,000 values"),
    "actions": (rule("true", "Halt; " * 6000), "5,000 values"),
    "members": ("FACT A\n" + "".join(f"  M{n}: text\n" for n in range(2001)), "2,000 members"),
    "constants": (
        "CONST C0 = 9\n" + "".join(f"CONST C{n + 1} = C{n} * C{n}\n" for n in range(60)),
        "too large",
    ),
    "declarations": ("CONST A = 1\n" * 200_001, "200,000 declarations"),
    "json path": (f'FACT A\n  N: text AT "{"a." * 100}b"', "50 steps"),
    "xml path": (xpath("a/" * 100 + "b"), "50 steps"),
    "xpath": (xpath("count(//*[count(//*[count(//*) > 0]) > 0])"), "searches the whole document"),
    "axes": (xpath("//a/following::b/preceding::c"), "searches the whole document"),
}


@pytest.mark.parametrize(("rules", "cause"), TOO_MUCH.values(), ids=list(TOO_MUCH))
def test_rule_text_past_a_limit_is_refused(rules, cause):
    with pytest.raises(RulesError, match=cause):
        Ruleset.parse(rules)


@pytest.mark.parametrize(
    "path",
    [
        "//a[not(@k = preceding::a/@k)]/@k",
        "count(//a) + count(//b) + count(//c) + count(//d | //e)",
        "//a[.//b[.//c]]//d",
        "//th[. = '//']/following-sibling::td[1]/following-sibling::td[1]",
    ],
)
def test_usual_xpaths_are_within_the_limit(path):
    assert Ruleset.parse(xpath(path)).program.types["Doc"].members["N"].path == path


def test_a_document_too_large_for_a_slow_xpath_is_refused_before_it_runs():
    with pytest.raises(InputError, match="30,000 elements"):
        Ruleset.parse(SLOW_XPATH).run(etree.fromstring(document(30_000)))


def nested(pattern, innermost, depth=words.MAX_DEPTH - 4):
    for level in range(depth):
        innermost = pattern.format(innermost, level)
    return innermost


BINDINGS = ", ".join(f"a{n}: N" for n in range(words.MAX_BINDINGS))
RANGE_FOR_EACH = nested("EXISTS(e{1}: N WHERE e{1}.V >= a{1}.V AND {0})", "true", words.MAX_BINDINGS)
AT_THE_LIMITS = {
    "ranges": rule(nested("EXISTS(e{1}: N WHERE {0})", "e0.V = N.V")),
    "sums": rule("true", f"N.V = {nested('SUM({0} FOR e{1}: N)', 'e0.V')}; Halt"),
    "calls": rule(nested("Round({0}, N.V)", "N.V") + " > 0"),
    "quotients": rule(nested("N.V / ({0})", "N.V") + " > 0"),
    "choices": rule(nested("If(N.V > {1}, N.V, {0})", "N.V") + " > 0"),
    "bindings": f'{TYPE}RULE "R" FOR {BINDINGS} IF {RANGE_FOR_EACH} THEN Halt',
    "list": rule(f"N.V IN {list(range(-5000, 5000))}"),
}


@pytest.mark.parametrize("rules", AT_THE_LIMITS.values(), ids=list(AT_THE_LIMITS))
def test_rule_text_at_the_limits_runs_plain_and_traced(rules):
    ruleset, facts = Ruleset.parse(rules), {"N": {"V": 2}}
    assert ruleset.run(facts).halted
    assert ruleset.run(facts, interceptor=recorder.Recorder(ruleset.program), limits=Limits()).halted
