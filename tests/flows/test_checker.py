import json
from decimal import Decimal

import pytest

from engine.errors import RulesError
from engine.flows.checker import check_flow
from engine.flows.document import read_document
from tests.flows.cases import flow_text

FIRST_STATE_LINE = 6


def one(fields):
    return f"- {{Name: A, End: true, {fields}}}"


def problems(text):
    with pytest.raises(RulesError) as refusal:
        check_flow(text)
    return refusal.value.problems


def marked(problem):
    return problem.source_line[problem.column - 1 :][: problem.length]


@pytest.mark.parametrize(
    ("states", "place", "words"),
    [
        (one("Type: Pas"), "Pas", "Did you mean Pass?"),
        (one("Type: Pass, GlobalConstuctor: {}"), "GlobalConstuctor", "Did you mean GlobalConstructor?"),
        (one("Type: Pass, Next: A"), "true", "not both"),
        (one("Type: Pass, Retry: []"), "Retry", "no field Retry"),
        ("- {Name: A, Type: Pass}", "Name", "needs Next, or End: true"),
        (one("Type: Wait, Seconds: 99999999"), "99999999", "from 0 to 31,622,400"),
        (one("Type: Wait, Seconds: 1, Seconds.$: '2'"), "1", "Both Seconds and Seconds.$"),
        (one("Type: Pass, InputConstructor: {a.$: $Output.x}"), "$Output", "only in OutputConstructor"),
        (one("Type: Pass, InputConstructor: {a.$: $Globl.x}"), "$Globl", "you can use $Input, $Global"),
        (one("Type: Pass, InputConstructor: {a.$: 'lenght(1)'}"), "lenght", "Did you mean length?"),
        (one("Type: Pass, InputConstructor: {a.$: 'uuid(1)'}"), "uuid", "takes 0 arguments, not 1"),
        (one("Type: Pass, InputConstructor: {a.$: '1 = 1'}"), "=", "Write =="),
        (one("Type: Pass, InputConstructor: {a.$: '“a”'}"), "“", "straight quotes"),
        (one(f"Type: Pass, InputConstructor: {{a.$: '{'(' * 5000}'}}"), "(", "nested more than 32"),
        (one("Type: Pass, InputConstructor: {a: 1, a: 2}"), "a", "twice"),
        (one("Type: Pass, InputConstructor: {a: .inf}"), ".inf", "out of range"),
        (one("Type: Pass, InputConstructor: {a: 1e999999999}"), "1e999999999", "out of range"),
        (one("Type: Pass, InputConstructor: !!python/name:len x"), "!!python/name:len x", "no YAML tags"),
        (one("Type: Task, Action: Rules:Execute"), "Rules:Execute", "needs the parameter ruleset"),
        (one("Type: Task, Action: 'A:B', Catch: [{Errors: [E], Next: Z}]"), "Z", 'named "Z"'),
        (
            one("Type: Task, Action: HTTP:Request, Parameters: {url: u, headers: {authorization: Basic x}}"),
            "authorization",
            "secretHeaders",
        ),
        (
            one("Type: Parallel, Branches: [{StartAt: B, States: [{Type: Pass, Name: B, Next: A}]}]"),
            "A",
            "in this list of States",
        ),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named_at_its_place(states, place, words):
    [problem] = problems(flow_text(states))
    assert (problem.line, marked(problem)) == (FIRST_STATE_LINE, place)
    assert words in problem.message


def test_every_mistake_is_reported_in_order():
    found = problems(
        flow_text("- {Type: Pass, Name: A, Next: Z}\n- {Type: Succeed, Name: A}\n- 7").replace("v1", "v2")
    )
    assert [problem.line for problem in found] == [2, 6, 7, 8]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "must be a mapping"),
        ("a:\n\tb: 1", "not tabs"),
        ('Condition: "a" in $Input', "single quotes"),
        ("a: 1\n---\nb: 2", "second document"),
        ("a: \x00", "U+0000"),
        ("a: &a [*a]", "No anchor"),
        ("[" * 100_000, "nested more than 100"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)),
            "nested more than 100",
        ),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases written out",
        ),
        ("#" * 1_000_001, "at most 1,000,000"),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_text_that_is_no_flow_is_refused(text, words):
    assert words in problems(text)[0].message


def test_scalars_are_read_by_yaml_1_2():
    text = "[no, On, 12:30, 2024-01-31, 010, 0o10, 0x10, 1_000, 0.10, 1e3, ~, TRUE, '1', !!str 2]"
    expected = [
        "no",
        "On",
        "12:30",
        "2024-01-31",
        10,
        8,
        16,
        "1_000",
        Decimal("0.10"),
        1000,
        None,
        True,
        "1",
        "2",
    ]
    assert [node.value for node in read_document(text).value] == expected


def test_json_and_merged_aliases_are_read():
    states = [{"Type": "Succeed", "Name": "😀"}]
    as_json = json.dumps(
        {"Type": "StateMachine", "SpecVersion": "v1", "Name": 1, "StartAt": "😀", "States": states},
        indent="\t",
    )
    assert check_flow(as_json).machine.start == "😀"
    merged = check_flow(flow_text("- &a {Type: Pass, Name: A, Next: B}\n- {<<: *a, Name: B}"))
    assert [(state.name, state.next) for state in merged.states] == [("A", "B"), ("B", "B")]


def writes(key, name="W", then="End: true"):
    return f"{{Type: Pass, Name: {name}, GlobalConstructor: {{{key}: 1}}, {then}}}"


def reads(expression, name="R"):
    return f"{{Type: Succeed, Name: {name}, OutputConstructor: {{x.$: '{expression}'}}}}"


def machine(*states):
    return f"{{StartAt: {states[0].split('Name: ')[1][0]}, States: [{', '.join(states)}]}}"


def parallel(*branches, then="End: true"):
    return f"{{Type: Parallel, Name: A, Branches: [{', '.join(map(machine, branches))}], {then}}}"


def mapping(state, more="End: true", name="A"):
    return f"{{Type: Map, Name: {name}, Processor: {machine(state)}, {more}}}"


DISTRIBUTED = "ProcessorConfig: {Mode: Distributed}"
FAILING = """{Type: Task, Name: A, Action: 'A:B', GlobalConstructor: {k: 1},
    Catch: [{Errors: [E], Next: R}], End: true}"""
EITHER = "{Type: Choice, Name: A, Branches: [{Condition: $Input, Next: W}], Default: R}"
COUNTING = """{Type: Succeed, Name: W, GlobalConstructor: {n.$: 'intAdd(get($Global, "n", 0), 1)'}}"""


@pytest.mark.parametrize(
    ("states", "codes"),
    [
        ([parallel(writes("k"), writes("k"))], ["global-race"] * 2),
        ([parallel(writes("k"), mapping(writes("j"), "MaxConcurrency: 2, End: true"))], ["global-race"]),
        ([parallel(writes("k"), reads("$Global.k"))], ["global-race"]),
        ([parallel(writes("k"), writes("j"), then="Next: R"), reads("[$Global.k, $Global.j]")], []),
        ([mapping(writes("k"))], ["global-race"]),
        ([mapping(COUNTING)], ["global-race"]),
        ([mapping(COUNTING, "MaxConcurrency: 1, End: true")], []),
        ([mapping(writes("k"), f"{DISTRIBUTED}, End: true")], []),
        ([mapping(writes("k"), f"{DISTRIBUTED}, Next: R"), reads("$Global.k")], ["unwritten-global"]),
        ([writes("k", "A", "Next: M"), mapping(reads("$Global.k"), name="M")], []),
        (
            [writes("k", "A", "Next: M"), mapping(reads("$Global.k"), f"{DISTRIBUTED}, End: true", "M")],
            ["parent-global"],
        ),
        ([reads("$Global.k", "A")], ["unwritten-global"]),
        ([reads('"k" in $Global && $Global.k', "A")], []),
        ([writes("k", "A", "OutputConstructor: {x.$: $Global.k}, End: true")], ["unwritten-global"]),
        ([FAILING, reads("$Global.k")], ["unwritten-global"]),
        ([EITHER, writes("k", then="Next: R"), reads("$Global.k")], []),
        ([EITHER, writes("k"), reads("$Global.k")], ["unwritten-global"]),
        ([EITHER, writes("k", then="Next: A"), reads("$Global.k")], []),
        ([writes("k", "A"), writes("j")], ["unreachable-state"]),
        (["{Type: Succeed, Name: A, OutputConstructor: {x: $Input.x}}"], ["literal-path"]),
    ],
)
def test_findings(states, codes):
    flow = check_flow(flow_text("".join(f"- {state}\n" for state in states)))
    assert [finding.code for finding in flow.findings] == codes
