import pytest

from composer.services import drafts, versions
from composer.services.errors import Refused
from composer.vocabularies import services
from rulewright import Ruleset
from tests.vocabularies.words import APPLICANT, RENAMED, RULES, STRICTER, WORDS

USED = "/api/rulesets/approval/vocabularies/"


def fired(api, **query):
    response = api.post("/api/rulesets/approval/runs/", APPLICANT, format="json", query_params=query)
    return response.json()["fired"]


def test_only_the_draft_moves_and_only_when_asked(api, approval, reissue, ada):
    versions.publish(approval, ada)
    reissue(STRICTER)
    assert api.get(USED).json()["results"] == [
        {"vocabulary": "Lending", "version": 1, "newest": 2, "would_break": []}
    ]
    assert fired(api, version="draft") == ["Approve"]
    assert api.post(USED, {"vocabulary": "Lending"}, format="json").json() == {"version": 2, "broken": []}
    assert (fired(api, version="draft"), fired(api)) == ([], ["Approve"])
    assert drafts.text_of(approval) == RULES.replace("VERSION 1", "VERSION 2")


def test_what_would_break_is_told_beforehand(api, approval, reissue, ada):
    reissue(RENAMED)
    (broken,) = api.get(USED).json()["results"][0]["would_break"]
    assert (broken["declaration"], "Income" in broken["message"]) == ("rule “Approve”", True)
    assert drafts.problems(approval) == []
    assert api.post(USED, {"vocabulary": "Lending"}, format="json").json()["broken"] == [broken]
    with pytest.raises(Refused):
        versions.publish(approval, ada)
    assert api.post(USED, {"vocabulary": "Lending", "version": 1}, format="json").json()["broken"] == []
    assert api.post(USED, {"vocabulary": "Lending", "version": 9}, format="json").status_code == 404


def test_using_a_vocabulary_takes_the_place_of_the_drafts_own_copies(lending, make_ruleset, ada):
    rule = RULES.partition("\n\n")[2]
    ruleset = make_ruleset(WORDS.partition("\n\n")[2] + "  Note: text\n\n" + rule)
    assert services.use(ruleset, lending.live, ada) == []
    assert drafts.text_of(ruleset) == f'USE "Lending" VERSION 1\n\nFACT Applicant\n  Note: text\n\n{rule}'


def test_a_draft_is_checked_anew_once_its_vocabulary_is_published(make_ruleset, ada):
    ruleset, words = make_ruleset(RULES), make_ruleset(WORDS, "Lending")
    assert "not published yet" in drafts.problems(ruleset)[0].message
    versions.publish(words, ada)
    assert drafts.problems(ruleset) == []


def test_the_live_check_of_a_whole_text_knows_the_vocabulary(signed_in, approval):
    def check(text):
        return signed_in.post(approval.url("check-text"), {"text": text}).json()

    assert (check(RULES)["findings"], "Applicant" in check(RULES)["declared"]["members"]) == ([], True)
    (finding,) = check(RULES.replace('"Approved"', '"Aproved"'))["findings"]
    assert '"Approved"' in [cure["text"] for cure in finding["cures"]]


def test_downloaded_files_run_away_from_the_server(signed_in, lending, approval, tmp_path):
    (tmp_path / "a.rules").write_bytes(signed_in.get(approval.url("download")).content)
    (tmp_path / "a.vocabulary").write_bytes(signed_in.get("/rulesets/lending/versions/1/download/").content)
    assert Ruleset.load(tmp_path / "a.rules").run(APPLICANT).fired == ["Approve"]


def test_a_published_vocabulary_keeps_its_name_to_itself(lending, make_ruleset, ada):
    from composer.services import rulesets

    with pytest.raises(Refused):
        make_ruleset(WORDS, "Lending")
    with pytest.raises(Refused):
        rulesets.configure(lending, ada, name="Other")
