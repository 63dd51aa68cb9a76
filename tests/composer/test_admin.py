import pytest
from bs4 import BeautifulSoup

from composer.models import Ruleset
from composer.services import drafts, versions
from tracking.execution import execute


def opened(client, url):
    """What a browser would send for the form at `url`, untouched."""
    form = BeautifulSoup(client.get(url).text, "html.parser").select_one("#content-main form")
    values = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        if field.name == "textarea":
            values[field["name"]] = field.text.removeprefix("\n")
        elif field.name == "select":
            values[field["name"]] = field.select_one("[selected]")["value"]
        elif field["type"] != "submit" and (field["type"] != "checkbox" or field.has_attr("checked")):
            values[field["name"]] = field.get("value", "on" if field["type"] == "checkbox" else "")
    return values


@pytest.fixture
def url(shop):
    return f"/admin/composer/ruleset/{shop.pk}/change/"


def test_an_untouched_form_saves_nothing_even_over_a_colleagues_change(signed_in, shop, url, ben):
    form = opened(signed_in, url)
    drafts.edit(shop.rules.first(), ben, priority=3)
    theirs = drafts.text_of(shop)
    assert signed_in.post(url, form).status_code == 302
    assert drafts.text_of(shop) == theirs


def test_a_stale_inline_is_a_conflict_that_keeps_what_was_typed(signed_in, shop, url, ben):
    form = opened(signed_in, url)
    drafts.edit(shop.rules.first(), ben, priority=3)
    response = signed_in.post(url, form | {"rules-0-text": 'RULE "Mine" IF true THEN Halt'})
    assert "ben changed rule “Big”" in response.text
    assert "Mine" in response.text
    assert not shop.rules.filter(name="Mine").exists()


def test_a_refusal_undoes_the_whole_save_and_keeps_what_was_typed(signed_in, shop, shop_text, url):
    changes = {"name": "Store", "rules-0-priority": "4", "rules-1-text": "no heading here"}
    response = signed_in.post(url, opened(signed_in, url) | changes)
    assert "must start with what it declares" in response.text
    assert "no heading here" in response.text
    assert (Ruleset.objects.get().name, drafts.text_of(shop)) == ("Shop", shop_text)


def test_inline_rules_are_added_and_deleted_through_the_audit_log(signed_in, shop, url):
    changes = {
        "rules-TOTAL_FORMS": "4",
        "rules-3-text": 'RULE "New" IF true THEN Halt',
        "rules-3-priority": "2",
        "initial-rules-3-priority": "0",
        "rules-1-DELETE": "on",
    }
    signed_in.post(url, opened(signed_in, url) | changes)
    assert list(shop.rules.values_list("name", "priority")) == [("Big", 10), ("Free", 0), ("New", 2)]
    assert shop.audit.filter(action="deleted").get().subject == "rule “Small”"


def test_a_type_and_its_member_can_change_in_one_save(signed_in, shop, url):
    form = opened(signed_in, url)
    changes = {"facts-0-text": form["facts-0-text"] + "\n  Tax: decimal", "members-0-side_effects": "True"}
    assert signed_in.post(url, form | changes | {"facts-0-selectivity": "100"}).status_code == 302
    assert list(shop.members.values_list("name", "side_effects")) == [
        ("Total", True),
        ("Label", None),
        ("Tax", None),
    ]
    assert "SELECTIVITY 100%" in shop.facts.get().text


def test_a_ruleset_is_added_with_its_text(signed_in, shop_text):
    signed_in.post("/admin/composer/ruleset/add/", {"name": "Shop", "slug": "s", "text": shop_text})
    assert drafts.text_of(Ruleset.objects.get(slug="s")) == shop_text


def test_a_version_can_be_neither_changed_nor_deleted(signed_in, shop, ada):
    page = f"/admin/composer/version/{versions.publish(shop, ada).pk}"
    assert signed_in.post(f"{page}/change/", {"note": "x"}).status_code == 403
    assert signed_in.post(f"{page}/delete/", {"post": "yes"}).status_code == 403


def test_a_ruleset_with_versions_and_no_runs_can_be_deleted(signed_in, shop, ada):
    versions.publish(shop, ada)
    signed_in.post(f"/admin/composer/ruleset/{shop.pk}/delete/", {"post": "yes"})
    assert not Ruleset.objects.exists()


def test_a_ruleset_that_runs_refer_to_cannot_be_deleted(signed_in, shop, ada):
    execute(shop, [{"Order": {"Total": 1}}], caller="ada", version=versions.publish(shop, ada))
    alone = signed_in.post(f"/admin/composer/ruleset/{shop.pk}/delete/", {"post": "yes"})
    in_bulk = signed_in.post(
        "/admin/composer/ruleset/", {"action": "delete_selected", "_selected_action": shop.pk, "post": "yes"}
    )
    assert "protected" in alone.text
    assert "protected" in in_bulk.text
    assert shop.versions.exists()


def test_an_author_on_the_staff_cannot_publish(client, shop, user_in):
    author = user_in("author")
    author.is_staff = True
    author.save()
    client.force_login(author)
    client.post("/admin/composer/ruleset/", {"action": "publish", "_selected_action": shop.pk})
    assert not shop.versions.exists()
