import pytest

from composer.services import drafts, rulesets, versions
from composer.services.comparing import compare
from composer.services.errors import Refused


def change(ruleset, user, priority=1):
    drafts.edit(ruleset.rules.first(), user, priority=priority)


def test_a_version_stays_as_published_while_the_draft_moves_on(shop, shop_text, ada):
    version = versions.publish(shop, ada, "First")
    assert not shop.has_unpublished_changes
    change(shop, ada)
    assert shop.has_unpublished_changes
    assert (shop.live, version.number, version.source.text) == (version, 1, shop_text)
    with pytest.raises(TypeError, match="cannot be changed"):
        version.save()


def test_a_draft_with_errors_is_never_published_even_in_a_disabled_rule(shop, ada):
    drafts.add(shop, 'RULE "Bad" DISABLED IF Order.Totl > 1 THEN Halt', ada)
    with pytest.raises(Refused, match="has errors"):
        versions.publish(shop, ada)
    assert not shop.versions.exists()


def test_the_same_text_is_not_published_twice(shop, ada):
    versions.publish(shop, ada)
    with pytest.raises(Refused, match="same as the live"):
        versions.publish(shop, ada)


def test_only_what_was_reviewed_is_published(shop, ada, ben):
    reviewed = shop.digest
    change(shop, ben)
    with pytest.raises(Refused, match="ben changed the draft"):
        versions.publish(shop, ada, digest=reviewed)


def test_rolling_back_leaves_the_draft_and_numbers_go_on(shop, ada):
    versions.publish(shop, ada)
    change(shop, ada)
    versions.publish(shop, ada)
    draft = drafts.text_of(shop)
    assert versions.roll_back(shop, ada).number == 1
    assert (shop.live.number, drafts.text_of(shop)) == (1, draft)
    with pytest.raises(Refused, match="no earlier"):
        versions.roll_back(shop, ada)
    assert versions.publish(shop, ada).number == 3


def test_approval_takes_a_second_person_and_publishes_the_text_that_was_asked_for(shop, shop_text, ada, ben):
    rulesets.configure(shop, ada, requires_approval=True)
    request = versions.publish(shop, ada, "Please")
    change(shop, ada)
    with pytest.raises(Refused, match="second person"):
        versions.approve(request, ada)
    assert shop.live is None
    version = versions.approve(request, ben)
    assert (version.source.text, version.published_by, version.approved_by) == (shop_text, "ada", "ben")
    with pytest.raises(Refused, match="already answered"):
        versions.approve(request, ben)


def test_a_declined_request_publishes_nothing_and_keeps_the_reason(shop, ada, ben):
    rulesets.configure(shop, ada, requires_approval=True)
    versions.decline(versions.publish(shop, ada), ben, "Too generous")
    assert (shop.live, shop.audit.first().note) == (None, "Too generous")


def test_a_publisher_cannot_switch_approval_off(shop, ben):
    rulesets.configure(shop, ben, requires_approval=True)
    with pytest.raises(Refused, match="administrator"):
        rulesets.configure(shop, ben, requires_approval=False)


def test_texts_are_compared_rule_by_rule():
    def text(*rules):
        return "\n".join(f'RULE "{name}" IF X > {limit} THEN Halt' for name, limit in rules)

    before = text(("a", 1), ("b", 0.2), ("c", 3), ("d", 4), ("e", 5))
    changes = compare(before, text(("d", 4), ("a", 1), ("b", 0.25), ("c", 3), ("f", 6)))
    assert [(change.label, change.kind) for change in changes] == [
        ("rule “d”", "moved"),
        ("rule “b”", "changed"),
        ("rule “f”", "added"),
        ("rule “e”", "removed"),
    ]
    assert [[words for words, differs in side if differs] for side in changes[1].sides] == [["0.2"], ["0.25"]]
