import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from lxml import etree

from composer.microsoft import services
from composer.models import Ruleset
from composer.services import compiled, drafts, shared, versions
from composer.services.errors import Refused
from tests.brl import lending
from tests.brl.markup import Words, brl
from tests.brl.trips import CORPUS, imported, needs_corpus
from tests.composer.test_admin import opened

LOAN, WORDS = brl(lending.ruleset()), brl(lending.vocabulary())


def file(xml, encoding="utf-8"):
    return SimpleUploadedFile("policy.xml", xml.replace("utf-8", encoding, 1).encode(encoding))


def upload(client, *texts):
    return client.post("/import/", {"files": list(map(file, texts))}, follow=True)


def loan_text():
    return drafts.text_of(Ruleset.objects.get(slug="loan-approval"))


@pytest.mark.parametrize("uploads", [[(LOAN, WORDS)], [(WORDS,), (LOAN,)]], ids=["together", "apart"])
def test_a_ruleset_becomes_a_draft_that_uses_its_published_vocabulary(signed_in, uploads):
    pages = [upload(signed_in, *each) for each in uploads]
    assert "Everything was understood" in pages[-1].text
    assert 'USE "Lending" VERSION 1\n' in loan_text()
    assert {each.name: bool(each.live) for each in Ruleset.objects.all()} == {
        "Lending": True,
        "Loan approval": False,
    }
    assert "the least income" in signed_in.get("/rulesets/loan-approval/").text


def test_an_author_who_may_not_publish_gets_a_ruleset_that_stands_alone(client, user_in):
    client.force_login(user_in("author"))
    upload(client, LOAN, WORDS)
    assert (shared.named("Lending").live, "USE" in loan_text()) == (None, False)
    assert drafts.problems(Ruleset.objects.get(slug="loan-approval")) == []


def test_an_older_vocabulary_that_arrives_later_does_not_become_the_newest(signed_in):
    upload(signed_in, brl(lending.vocabulary(Words("Lending", "1.1"), 35000)))
    upload(signed_in, WORDS, LOAN)
    assert "35000" in shared.named("Lending").live.source.text
    assert 'USE "Lending" VERSION 2\n' in loan_text()


def test_an_import_replaces_no_unpublished_work(signed_in, ada):
    upload(signed_in, WORDS, LOAN)
    before = loan_text()
    upload(signed_in, brl(lending.ruleset(lending.PUZZLE)))
    drafts.add(shared.named("Lending"), "CONST Mine = 1", ada)
    assert "has changes that the import would replace" in upload(signed_in, WORDS, LOAN).text
    assert (loan_text(), Ruleset.objects.count()) == (before, 3)


def test_one_bad_file_imports_nothing(signed_in):
    assert "policy.xml: line 1" in upload(signed_in, WORDS, "<brl><ruleset></brl>").text
    assert not Ruleset.objects.exists()


def test_what_was_not_understood_blocks_publishing_until_it_is_dealt_with(signed_in, ada):
    assert "cannot run or be published" in upload(signed_in, brl(lending.ruleset(lending.PUZZLE))).text
    ruleset = Ruleset.objects.get()
    with pytest.raises(Refused):
        versions.publish(ruleset, ada)
    drafts.delete(ruleset.rules.get(name="Puzzle"), ada)
    assert versions.publish(Ruleset.objects.get(), ada).number == 1
    assert "cannot run or be published" not in signed_in.get(ruleset.url("import-report")).text


@pytest.mark.parametrize("files", [[LOAN], [LOAN, WORDS]], ids=["alone", "shared"])
def test_nesting_is_offered_and_never_assumed(signed_in, files):
    def approvals():
        ruleset = compiled.ruleset_of(compiled.snapshot(Ruleset.objects.get(slug="loan-approval")))
        return ruleset.run(*[etree.fromstring(lending.APPLICATION)] * 2).fired.count("Approve")

    assert "Nest them in Loan" in upload(signed_in, *files).text
    assert approvals() == 4
    page = signed_in.post("/rulesets/loan-approval/nest/", {"holder": "Loan"}, follow=True)
    assert 'FACT Applicant IN Loan AT "Applicant" INSTANCES 16' in loan_text()
    assert ("Nest them" in page.text, approvals()) == (False, 2)


def test_taking_the_first_of_repeated_nodes_is_a_run_option(signed_in):
    upload(signed_in, LOAN)
    address = reverse("composer:run-options", args=["loan-approval"])
    signed_in.post(address, {"explicit": "on", "initial-explicit": "True", "initial-first": "True"})
    assert ("CHAINING" in loan_text(), "REPEATS" in loan_text()) == (True, False)


def test_a_shared_type_shows_the_members_of_its_vocabulary(signed_in):
    upload(signed_in, LOAN, WORDS)
    page = signed_in.get("/rulesets/loan-approval/facts/", follow=True).text
    assert ("From Lending" in page, "<strong>Income</strong>" in page) == (True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("address", ["/new/", "/admin/composer/ruleset/add/"])
def test_the_forms_for_a_new_ruleset_take_brl(signed_in, address, encoding):
    form = opened(signed_in, address) if "admin" in address else {}
    assert signed_in.post(address, form | {"file": file(LOAN, encoding)}).status_code == 302
    assert (loan_text(), Ruleset.objects.get().imports.count()) == (imported(LOAN).text, 1)


def test_the_text_page_shows_what_brl_would_change_before_saving(signed_in, loan):
    before = drafts.text_of(loan)
    page = signed_in.post(loan.url("upload"), {"file": file(LOAN)})
    assert ("CHAINING EXPLICIT" in page.text, "The host must supply" in page.text) == (True, True)
    assert drafts.text_of(loan) == before


def test_the_api_imports_runs_and_exports(api, api_as):
    def send(client, xml):
        return client.post("/api/imports/", xml, content_type="application/xml")

    assert (send(api_as("viewer"), LOAN).status_code, send(api, "<Loan/>").status_code) == (403, 400)
    stored = send(api, brl(lending.ruleset(), lending.vocabulary())).json()["imported"]
    assert [each["slug"] for each in stored] == ["lending", "loan-approval"]
    assert api.get("/api/rulesets/loan-approval/imports/").json()["results"] == stored[1:]
    export = api.get("/api/rulesets/loan-approval/brl/").json()
    assert (export["left_out"], "Applicant.Income >= LeastIncome" in imported(export["xml"]).text) == (
        [],
        True,
    )


def test_the_export_page_names_what_the_file_lacks(signed_in, loan):
    assert "The rule “Evaluate income” makes a new CreditRating" in signed_in.get(loan.url("export")).text
    assert signed_in.get(loan.url("export"), {"download": ""}).text.startswith("<?xml")


@needs_corpus
def test_every_real_file_at_once(ada):
    stored = services.import_files(
        [(path.name, path.read_bytes()) for path in sorted(CORPUS.glob("*/*.xml"))], ada
    )
    assert len(stored) == 47
    assert [each.name for each in Ruleset.objects.all() if drafts.problems(each)] == []
