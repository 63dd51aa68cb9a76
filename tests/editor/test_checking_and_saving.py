import pytest

from composer.services import drafts
from tests.language.shop import SHOP

RULES = """
RULE "First" GROUP "g" IF Order.Rush THEN Order.Status = "Rush"

RULE "Second" IF true THEN Halt
"""


@pytest.fixture
def shop(make_ruleset):
    return make_ruleset(SHOP + RULES, "Shop")


@pytest.fixture
def second(shop):
    return shop.rules.get(name="Second")


@pytest.fixture
def check(signed_in, second):
    address = f"/rulesets/shop/rules/{second.pk}/check/"
    return lambda text: signed_in.post(address, {"text": text}).json()["findings"]


def save(client, rule, text, **fields):
    fields = {"text": text, "revision": rule.revision} | fields
    return client.post(f"/rulesets/shop/rules/{rule.pk}/", fields, follow=True).text


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ('RULE "Second"\nIF Order.Totl > 1 THEN Halt', "Change to Total"),
        ('RULE "First" IF true THEN Halt', 'Call it "First (2)"'),
        ('RULE "Second" GROUP "g" IF true THEN Halt', "Apply it to each Order"),
        ('# why\nRULE "Second" IF Out > 1 OR Claim.Total > 1 THEN Halt', "Require a fact of type Claim"),
        ('RULE "Second" IF true THEN Send(Order, "a", 1)', "Declare the action Send(Order, text, integer)"),
        ('RULE "Second" FOR o: Order IF true THEN o.Checked = true', "Add Checked to Order"),
        ('RULE "Second" IF true THEN Append(Reasons, "late")', "Declare the value Reasons"),
    ],
)
def test_a_cure_leaves_no_problem(signed_in, check, text, label):
    (finding,) = check(text)
    (cure,) = [cure for cure in finding["cures"] if cure["label"] == label]
    if cure["declares"]:
        signed_in.post("/rulesets/shop/declare/", cure)
    else:
        text = text[: cure["start"]] + cure["text"] + text[cure["end"] :]
    assert check(text) == []


def test_a_declaration_that_would_clash_is_not_added(signed_in, shop):
    before = drafts.text_of(shop)
    signed_in.post("/rulesets/shop/declare/", {"text": "ACTION Notify()"})
    signed_in.post("/rulesets/shop/declare/", {"text": "Total: text", "owner": "Order"})
    assert drafts.text_of(shop) == before


def test_a_whole_text_is_checked_against_its_own_declarations(signed_in, shop):
    text = 'FACT Cat\r\n  Age: integer\r\nRULE "r" IF Cat.Agee > 1 THEN Halt'
    answer = signed_in.post("/rulesets/shop/text/check/", {"text": text}).json()
    (finding,) = answer["findings"]
    assert text.replace("\r", "")[finding["start"] : finding["end"]] == "Agee"
    assert list(answer["declared"]["members"]) == ["Cat"]


def test_a_rule_with_errors_is_saved_as_typed(signed_in, second):
    page = save(signed_in, second, 'RULE "Second"  IF Order.Total >')
    second.refresh_from_db()
    assert second.text == 'RULE "Second"  IF Order.Total >'
    assert "cannot run until its errors are corrected" in page


def test_text_that_is_no_rule_is_refused_and_stays_in_the_editor(signed_in, second):
    page = save(signed_in, second, "VALUE Typed: text")
    assert "no rule to save" in page
    assert "VALUE Typed: text</textarea>" in page


def test_a_rule_that_was_deleted_meanwhile_can_be_saved_anew(signed_in, shop, second, ben):
    drafts.delete(shop.rules.get(pk=second.pk), ben)
    assert "Someone deleted this rule" in save(signed_in, second, second.text)
    save(signed_in, second, second.text, **{"as-new": "1"})
    assert shop.rules.filter(name="Second").exists()


def test_a_viewer_sees_the_rule_but_cannot_change_the_draft(client, second, user_in):
    client.force_login(user_in("viewer"))
    address = f"/rulesets/shop/rules/{second.pk}/"
    assert "data-save" not in client.get(address).text
    assert "End the run" in client.post(f"{address}builder/", {"text": second.text}).text
    assert client.post(address, {"text": second.text, "revision": 1}).status_code == 403
    assert client.post("/rulesets/shop/declare/", {"text": "ACTION A()"}).status_code == 403


@pytest.mark.parametrize(
    "condition",
    [
        " OR ".join(f"Out = {n}" for n in range(500)),
        "NOT (" * 40 + "Out > 1" + ")" * 40,
        "(Out + " * 40 + "1" + ")" * 40 + " > 1",
    ],
    ids=["wide", "deep groups", "deep sums"],
)
def test_a_very_large_rule_is_left_to_the_text_view(signed_in, shop, condition):
    answer = signed_in.post("/rulesets/shop/rules/0/builder/", {"text": f'RULE "r" IF {condition} THEN Halt'})
    assert "too large for the guided builder" in answer.text


def test_a_very_long_calculation_is_one_formula(signed_in, shop):
    text = f'RULE "r" IF true THEN Out = {" + ".join(["Out"] * 4000)}'
    assert signed_in.post("/rulesets/shop/rules/0/builder/", {"text": text}).text.count("<select") == 3


def test_the_deepest_rule_that_the_builder_takes_is_drawn(signed_in, shop):
    condition = "NOT (" * 13 + "Out > 1" + ")" * 13
    answer = signed_in.post("/rulesets/shop/rules/0/builder/", {"text": f'RULE "r" IF {condition} THEN Halt'})
    assert "This rule is complete" in answer.text


@pytest.mark.parametrize(
    "tree", ["{", '{"kind": "Rule", "steps": [{"verb": "Fly"}]}', '{"look":' + "[" * 10**5], ids=range(3)
)
def test_a_damaged_tree_is_a_bad_request(signed_in, shop, tree):
    assert signed_in.post("/rulesets/shop/rules/0/builder/", {"tree": tree}).status_code == 400
