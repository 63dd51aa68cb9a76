import json
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from composer.services import drafts, versions
from tests.browsing import EXAMPLES
from tracking.models import Run
from tracking.tryit.sheet import MAX_CARDS

APPROVED = sorted((EXAMPLES / "loan" / "approved").iterdir())
APPLICANT = {
    "fact.Application.1:Name": "Zoë <Li>",
    "fact.Application.1:SSN": "007",
    "fact.Application.1:Income": "40 000",
    "fact.Property.1:Price": "225000",
}


@pytest.fixture
def send(signed_in):
    def send(ruleset, fields=None, **more):
        return signed_in.post(
            f"/rulesets/{ruleset.slug}/try/panel/", {"mode": "form"} | (fields or {}) | more
        )

    return send


def fired(answer):
    return [firing.rule for firing, _ in answer.context["firings"]]


def cards(answer):
    return [card.key for group in answer.context["sheet"].groups for card in group.cards]


def test_the_form_asks_for_what_the_rules_read_and_not_for_what_they_make(loan, send):
    answer = send(loan)
    application = answer.context["sheet"].groups[0].cards[0]
    assert cards(answer) == ["fact.Application.1", "fact.Property.1"]
    assert [cell.member.name for cell in application.inputs if cell.required] == ["Name", "SSN", "Income"]
    assert [cell.member.name for cell in application.outputs] == ["Approved"]
    assert not Run.objects.exists()


def test_the_form_makes_xml_documents_and_the_run_is_recorded(loan, send):
    answer = send(loan, APPLICANT, run="draft")
    assert fired(answer) == ["Evaluate income", "Evaluate credit rating"]
    assert answer.context["as_text"].splitlines() == [
        *("<Application>", "  <Name>Zoë &lt;Li&gt;</Name>", "  <SSN>007</SSN>", "  <Income>40000</Income>"),
        *("</Application>", "<Property>", "  <Price>225000</Price>", "</Property>"),
    ]
    run = Run.objects.get()
    assert (run.caller, run.version) == ("ada", None)
    assert run.get_absolute_url() in answer.text
    assert "<Li>" not in answer.text


def test_the_form_makes_json_with_paths_lists_and_nested_facts(make_ruleset, send):
    ruleset = make_ruleset((EXAMPLES / "order" / "order.rules").read_text(encoding="utf-8"))
    order = "fact.Order.1"
    fields = {f"{order}:Placed": "2026-03-16", f"{order}:Country": "DE", f"{order}:Notes": 'a, "b, c"'}
    for number in (1, 3):
        fields |= {f"{order}.Line.{number}:{name}": number for name in ("Sku", "Quantity", "Price")}
    answer = send(ruleset, fields | {f"{order}.Line": "1 3"}, run="draft")
    lines = [{"Sku": str(number), "Quantity": number, "Price": number} for number in (1, 3)]
    assert json.loads(answer.context["as_text"]) == {
        "Order": [{"Placed": "2026-03-16", "ship": {"country": "DE"}, "Notes": ["a", "b, c"], "lines": lines}]
    }
    assert fired(answer)[-1] == "Total and due date"


def test_types_that_select_from_one_root_share_a_document(make_ruleset, send):
    ruleset = make_ruleset(
        'NAMESPACE p = "urn:p"\nFACT Item XML AT "/p:O/Items/Item"\n  N: integer AT "@n"\n'
        'FACT O XML AT "/p:O"'
    )
    answer = send(ruleset, {"fact.Item": "1 2", "fact.Item.1:N": 1, "fact.Item.2:N": 2}, run="draft")
    assert answer.context["as_text"] == (
        '<p:O xmlns:p="urn:p">\n  <Items>\n    <Item n="1"/>\n    <Item n="2"/>\n  </Items>\n</p:O>'
    )


def test_a_class_is_tried_without_code_and_its_methods_are_only_listed(make_ruleset, send):
    ruleset = make_ruleset("""FACT Account CLASS
  Balance: decimal AT "balance"
  Freeze(text)
RULE "Overdrawn" IF Account.Balance < 0 THEN Account.Freeze("overdrawn")""")
    answer = send(ruleset, {"fact.Account.1:Balance": "-5"}, run="draft")
    assert fired(answer) == ["Overdrawn"]
    assert "Freeze(" in answer.context["calls"][0]


def test_functions_and_the_clock_give_what_the_form_says(make_ruleset, send):
    ruleset = make_ruleset("""VALUE Id: text
FUNCTION Score(text): integer
RULE "Good" IF Score(Id) > 700 AND Year(Today()) = 2031 THEN Halt""")
    fields = {"value:Id": "a", "clock:Run-as-of": "2031-05-01 10:00"}
    assert fired(send(ruleset, fields | {"answer:Score": "750"}, run="draft")) == ["Good"]
    assert fired(send(ruleset, fields | {"answer:Score": "650"}, run="draft")) == []
    assert "Score" in send(ruleset, fields, run="draft").context["error"]


def test_a_function_is_answered_in_a_ruleset_that_runs_in_a_process_of_its_own(make_ruleset, send):
    ruleset = make_ruleset(
        'FACT A XML\n  N: integer AT "count(*)"\nFUNCTION F(): integer\nRULE "R" IF A.N < F() THEN Halt'
    )
    assert fired(send(ruleset, {"answer:F": "1"}, run="draft")) == ["R"]


def test_fields_that_do_not_fit_are_marked_and_kept(loan, send):
    answer = send(
        loan, APPLICANT | {"fact.Application.1:Income": "lots", "fact.Property.1:Price": ""}, run="draft"
    )
    errors = {cell.member.name: cell.error for cell in answer.context["sheet"].cells if cell.error}
    assert errors == {"Income": 'Expected a number, but got "lots".', "Price": "The rules need this."}
    assert 'value="lots"' in answer.text
    assert not Run.objects.exists()


def test_facts_are_added_and_removed_without_losing_the_others(loan, send):
    assert cards(send(loan, {"fact.Property": "2"}, add="fact.Property"))[1:] == [
        "fact.Property.2",
        "fact.Property.3",
    ]
    answer = send(loan, APPLICANT | {"fact.Application": "1"}, remove="fact.Application.1")
    assert cards(answer) == ["fact.Property.1"]
    assert 'value="225000"' in answer.text


def test_a_member_with_a_value_set_is_chosen_from_it(make_ruleset, send):
    answer = send(make_ruleset('CONST Sizes = ["S", "M"]\nVALUE Size: text IN Sizes'), {"value:Size": "M"})
    assert answer.context["sheet"].values.cells[0].options == ["S", "M"]
    assert '<option value="M" selected>' in answer.text


def test_an_example_offers_its_own_samples(loan, signed_in):
    assert list(signed_in.get("/rulesets/loan/try/panel/").context["samples"]) == ["approved", "declined"]


def test_the_form_stays_finite(make_ruleset, send):
    ruleset = make_ruleset("FACT Folder\nFACT Sub EXTENDS Folder IN Folder")
    assert len(cards(send(ruleset, {"fact.Folder": " ".join(map(str, range(5000)))}))) <= MAX_CARDS


def test_facts_can_be_pasted_or_uploaded(loan, send):
    pasted = "".join(path.read_text(encoding="utf-8") for path in APPROVED)
    uploads = [SimpleUploadedFile(path.name, path.read_bytes()) for path in APPROVED]
    assert len(fired(send(loan, mode="paste", paste=pasted, run="draft"))) == 2
    assert len(fired(send(loan, mode="upload", upload=uploads, run="draft"))) == 2


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"mode": "paste"}, "Paste some facts"),
        ({"mode": "upload"}, "Choose one or more files"),
        ({"mode": "paste", "paste": '\n\n{"a" 1}'}, "Line 3, column 6"),
        ({"mode": "paste", "paste": "<Application/>"}, "Name"),
        ({"mode": "upload", "upload": SimpleUploadedFile("bad.xml", b"<a>")}, "bad.xml: line 1"),
    ],
)
def test_bad_facts_get_a_message_that_says_where(loan, send, fields, words):
    assert words in unescape(send(loan, fields, run="draft").text.partition("<hx-partial")[2])


def test_a_draft_with_mistakes_still_has_its_form_and_says_why_it_cannot_run(loan, send, ada):
    drafts.add(loan, 'RULE "Typo" IF Property.Prize > 1 THEN Halt', ada)
    answer = send(loan, APPLICANT, run="draft")
    assert 'value="225000"' in answer.text
    assert "Did you mean Price?" in answer.context["problems"][0].message


def test_the_live_version_can_be_run_on_the_same_facts(loan, send, ada):
    versions.publish(loan, ada, note="First")
    drafts.replace(loan, drafts.text_of(loan).replace("0.2", "0.1"), ada)
    assert fired(send(loan, APPLICANT, run="draft")) == []
    assert len(fired(send(loan, APPLICANT, run="live"))) == 2


def test_a_viewer_cannot_run(loan, client, user_in):
    client.force_login(user_in("viewer"))
    assert "<form" not in client.get("/rulesets/loan/try/panel/").text
    assert client.post("/rulesets/loan/try/panel/", {"run": "draft"}).status_code == 403


def test_a_document_made_from_the_form_declares_each_prefix_once(make_ruleset, send):
    ruleset = make_ruleset(
        'NAMESPACE p = "urn:p"\nNAMESPACE q = "urn:q"\n'
        'FACT O XML AT "/p:O"\n  A: integer AT "q:A"\n  B: integer AT "q:B"\n'
        'RULE "R" IF O.A > O.B THEN Nothing'
    )
    assert (
        send(ruleset, {"fact.O.1:A": 1, "fact.O.1:B": 2}, run="draft").context["as_text"].count("urn:q") == 1
    )


def test_the_result_shows_what_rules_may_set_and_not_the_input_again(loan, send):
    answer = send(loan, APPLICANT | {"fact.Application.1:Income": "90000"}, run="draft")
    assert [(fact.label, [each.name for each in fact.members]) for fact in answer.context["facts"]] == [
        ("Application #1", ["Approved"])
    ]
