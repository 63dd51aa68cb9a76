import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from composer.models import Ruleset
from composer.services import drafts, versions


def names_on(response):
    return [link.text for link in BeautifulSoup(response.text, "html.parser").select(".rule-name a")]


def many_rules(count):
    return "VALUE X: integer\n" + "".join(f'RULE "r{n}" IF X = {n} THEN Halt\n' for n in range(count))


def upload(client, content, name="pricing.rules"):
    return client.post("/new/", {"file": SimpleUploadedFile(name, content)})


def test_search_finds_every_word_in_names_text_and_comments(signed_in, shop):
    assert names_on(signed_in.get("/rulesets/shop/", {"q": "spenders LABEL"})) == ["Big"]


def test_search_ignores_letter_case_in_any_script_and_takes_symbols_as_typed(signed_in, make_ruleset):
    make_ruleset('RULE "Été (10%)" IF true THEN Halt\nRULE "Hiver 100" IF true THEN Halt')
    assert names_on(signed_in.get("/rulesets/test/", {"q": "éTÉ (10%"})) == ["Été (10%)"]


def test_the_list_takes_as_many_queries_for_many_rules_as_for_few(signed_in, make_ruleset):
    counts = []
    for ruleset in (make_ruleset(many_rules(2)), make_ruleset(many_rules(120))):
        with CaptureQueriesContext(connection) as queries:
            signed_in.get(ruleset.get_absolute_url())
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_list_follows_a_rule_whose_priority_takes_it_to_another_page(signed_in, make_ruleset):
    rule = make_ruleset(many_rules(60)).rules.first()
    change = {"action": "priority", "priority": "-1", "revision": 1}
    response = signed_in.post(f"/rulesets/test/rules/{rule.pk}/act/", change)
    assert names_on(response)[-1] == "r0"
    assert response["HX-Replace-Url"] == "/rulesets/test/?page=2"


def test_deleting_from_a_stale_list_spares_a_colleagues_change(signed_in, shop, ben):
    rule = drafts.edit(shop.rules.first(), ben, priority=3)
    response = signed_in.post(
        f"/rulesets/shop/rules/{rule.pk}/act/",
        {"action": "delete", "revision": 1},
        headers={"HX-Request-Type": "partial"},
    )
    assert "ben changed rule “Big”" in response.text
    assert shop.rules.count() == 3


def test_a_download_uploads_as_the_same_text_under_its_title(signed_in, shop):
    downloaded = signed_in.get("/rulesets/shop/download/").content
    upload(signed_in, b"\xef\xbb\xbf" + downloaded.replace(b"\n", b"\r\n"))
    assert Ruleset.objects.get(slug="shop-2").name == "Shop"
    assert signed_in.get("/rulesets/shop-2/download/").content == downloaded


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('RULESET "Café"'.encode("cp1252"), "not UTF-8"),
        (b'RULESET "a\0"', "NUL"),
        (b"", "empty"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(signed_in, content, message):
    assert message in upload(signed_in, content).text
    assert not Ruleset.objects.exists()


def test_a_version_downloads_as_it_was_published(signed_in, shop, shop_text, ada):
    versions.publish(shop, ada)
    drafts.delete(shop.rules.first(), ada)
    assert signed_in.get("/rulesets/shop/versions/1/download/").text == shop_text


def test_history_puts_back_a_draft_that_was_replaced_whole(signed_in, make_ruleset, ada):
    ruleset = make_ruleset(many_rules(30))
    drafts.replace(ruleset, "", ada)
    signed_in.post(f"/rulesets/test/history/{ruleset.audit.first().pk}/restore/")
    assert drafts.text_of(ruleset) == many_rules(30)


def test_a_settings_form_left_open_does_not_undo_a_colleagues_change(signed_in, shop):
    Ruleset.objects.update(requires_approval=True)
    signed_in.post("/rulesets/shop/settings/", {"name": "Store", "initial-name": "Shop"})
    assert list(Ruleset.objects.values_list("name", "requires_approval")) == [("Store", True)]
