import json

from tests.lints.cases import FOUND, SHOP, SOUND

TYPES = SHOP[: SHOP.index("FACT Line")]
LOST = TYPES + FOUND["the better discount is lost"][1]


def test_a_warning_is_shown_with_its_code_and_fix_and_fails_only_a_strict_check(rulewright):
    status, output, _ = rulewright("check", "r", r=LOST)
    assert status == 0
    assert output.startswith('r: line 15: warning [overwritten] "A" (priority 10) sets Order.Discount')
    assert (
        'Fix: Let the higher priority win: put both in GROUP "Order.Discount"\nr: 2 rules, 1 warning\n'
        in output
    )
    assert rulewright("check", "--strict", "r", r=LOST)[0] == 1


def test_a_hint_passes_a_strict_check(rulewright):
    status, output, _ = rulewright(
        "check", "--strict", "r", r=TYPES + "ACTION Notify(text)\n" + SOUND["the update comes first"][1]
    )
    assert (status, output.splitlines()[-1]) == (0, "r: 2 rules, 1 hint")


def test_json_holds_findings_errors_and_unreadable_files(rulewright):
    status, output, errors = rulewright(
        "check", "--json", "a", "b", "c", a=LOST, b='RULE "R" IF Totl THEN Halt'
    )
    warned, broken, missing = json.loads(output)
    assert (status, errors) == (1, "")
    [finding] = warned["findings"]
    assert (finding["code"], finding["rules"], finding["members"]) == (
        "overwritten",
        ["A", "B"],
        ["Order.Discount"],
    )
    assert 'GROUP "Order.Discount"' in finding["fix"]["edits"][0]["after"]
    assert (broken["errors"][0]["column"], missing["errors"][0]["code"]) == (13, "file")
