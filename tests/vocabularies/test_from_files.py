import json

import pytest

from engine.errors import RulesError
from rulewright import Ruleset
from tests.vocabularies.words import APPLICANT, RULES, STRICTER, WORDS, numbered

FILES = {"a.vocabulary": numbered(WORDS, 1), "b.vocabulary": numbered(STRICTER, 2)}


@pytest.mark.parametrize(("version", "fired"), [("VERSION 1", ["Approve"]), ("VERSION 2", []), ("", [])])
def test_a_ruleset_finds_its_version_beside_it(rulewright, version, fired):
    files = {"loan.rules": RULES.replace("VERSION 1", version), "facts.json": json.dumps(APPLICANT)}
    assert json.loads(rulewright("run", *files, **files, **FILES)[1])["fired"] == fired
    assert rulewright("check", "loan.rules", *FILES)[0] == 0


def test_a_ruleset_adds_members_to_a_shared_type():
    text = f'{RULES}  Applicant.Note = "ok"\nFACT Applicant\n  Note: text\n'
    result = Ruleset.parse(text, vocabularies=FILES.values()).run(APPLICANT)
    assert result.facts["Applicant"] == [{"Income": 35000, "Status": "Approved", "Note": "ok"}]


@pytest.mark.parametrize(
    ("text", "shelf", "cause"),
    [
        (RULES, [], 'The vocabulary "Lending" was not found'),
        (RULES, [numbered(WORDS, 2)], "Version 1 of the vocabulary"),
        (RULES, [numbered(WORDS, 1), numbered(STRICTER, 1)], "Two different texts"),
        (RULES, [numbered(WORDS, 1) + 'RULE "R" IF'], "has a mistake on its line"),
        (RULES + 'USE "Lending" VERSION 2', FILES.values(), "one version of a vocabulary"),
        (RULES + "CONST LeastIncome = 1", FILES.values(), "declares LeastIncome in another way"),
        (RULES + "FACT Applicant\n  Age: text", FILES.values(), "declares Applicant.Age in another way"),
        (RULES.replace('"Approved"', '"Aproved"'), FILES.values(), 'not in Statuses.* "Approved"'),
        (RULES + "  Applicant.Age = 70", FILES.values(), "70 is not in WorkingAge"),
        (WORDS + 'RULE "R" IF true THEN Halt', [], "only declares names"),
    ],
)
def test_what_is_refused(text, shelf, cause):
    with pytest.raises(RulesError, match=cause):
        Ruleset.parse(text, vocabularies=shelf)
