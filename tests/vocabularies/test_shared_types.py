"""A type that only a vocabulary declares is as good as the draft's own."""

import pytest

from composer.services import drafts

WORDS = (
    'VOCABULARY "Lending"\n\nFACT Rate\n  Code: text\n  Share: decimal\n\nFACT Loan XML\n  Amount: decimal\n'
)
USE = 'USE "Lending" VERSION 1\n'


@pytest.fixture
def draft(reissue, make_ruleset):
    reissue(WORDS)
    return make_ruleset(USE.replace("1", "2"))


def declared_in(draft):
    assert drafts.problems(draft) == []
    return drafts.text_of(draft).partition("\n\n")[2]


def test_its_reference_data_brings_no_type_of_its_own(draft, api):
    cells = {"name": "Rate", "header": ["Code", "Share"], "rows": [["10", "1"]]}
    assert api.post("/api/rulesets/test/data/", cells, format="json").status_code == 201
    assert declared_in(draft).startswith("DATA Rate")


def test_the_editor_adds_a_member_to_it(draft, signed_in):
    signed_in.post("/rulesets/test/declare/", {"text": "Checked: boolean", "owner": "Loan"})
    assert declared_in(draft) == "FACT Loan\n  Checked: boolean\n"


def test_a_sample_adds_members_and_nested_types_to_it(draft, signed_in):
    url = "/rulesets/test/facts/sample/"
    sample = '{"Rate": {"Code": "a", "Open": true, "steps": [{"Years": 1}]}}'
    form = signed_in.post(url, {"text": sample}).context["form"]
    signed_in.post(
        url, {"proposal": form.encoded} | {name: each.initial for name, each in form.fields.items()}
    )
    assert declared_in(draft) == (
        'FACT Rate\n  Open: boolean\n\nFACT Step IN Rate AT "steps"\n  Years: integer\n'
    )
