from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection

from composer.models import Rule
from composer.services import compiled, drafts, rows, rulesets
from composer.services.errors import Conflict, Refused
from tests.browsing import EXAMPLES


def firing_order(ruleset):
    return [(rule.name, rule.priority) for rule in ruleset.rules.order_by(*Rule.FIRING_ORDER)]


def log(ruleset):
    return [str(entry) for entry in ruleset.audit.reverse()]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/*.rules")), ids=lambda path: path.stem)
def test_a_text_comes_back_exactly(make_ruleset, path):
    text = path.read_text(encoding="utf-8")
    assert drafts.text_of(make_ruleset(text)) == text


def test_a_file_saved_on_windows_gives_the_same_draft(make_ruleset, shop_text):
    assert drafts.text_of(make_ruleset("\ufeff" + shop_text.replace("\n", "\r\n"))) == shop_text


def test_text_that_no_database_can_hold_is_refused(make_ruleset):
    with pytest.raises(Refused, match="NUL"):
        make_ruleset('RULE "a\0"')


def test_columns_are_read_from_the_text(make_ruleset):
    ruleset = make_ruleset(
        "FACT A CLASS INSTANCES 40 SELECTIVITY 12.5%\n  X: integer CACHED\n  Y: text SIDE EFFECTS\n  Z: date"
        '\nRULE "r" PRIORITY -3 GROUP "g" DISABLED IF A.X > 1 THEN Halt'
    )
    assert list(ruleset.facts.values_list("kind", "instances", "selectivity")) == [("CLASS", 40, 12.5)]
    members = list(ruleset.members.values_list("name", "side_effects"))
    assert members == [("X", False), ("Y", True), ("Z", None)]
    assert list(ruleset.rules.values_list("priority", "group", "enabled")) == [(-3, "g", False)]


def test_editing_a_column_rewrites_that_declaration_alone_and_keeps_its_comments(shop, shop_text, ada):
    drafts.edit(shop.rules.get(name="Big"), ada, priority=7)
    drafts.edit(shop.facts.get(), ada, instances=3)
    drafts.edit_member(shop.members.get(name="Total"), ada, side_effects=True)
    assert drafts.text_of(shop) == (
        shop_text.replace("PRIORITY 10", "PRIORITY 7")
        .replace("FACT Order", "FACT Order INSTANCES 3")
        .replace("Total: decimal", "Total: decimal SIDE EFFECTS")
    )
    assert shop.members.get(name="Total").side_effects is True


def test_a_priority_too_large_for_the_language_changes_nothing(shop, shop_text, ada):
    with pytest.raises(Refused):
        drafts.edit(shop.rules.first(), ada, priority=10**30)
    assert drafts.text_of(shop) == shop_text


def test_a_rule_with_errors_is_saved_and_reported_at_its_line(shop, ada):
    drafts.save(shop.rules.get(name="Small"), 'RULE "Small"\nIF Order.Totl > 1\nTHEN Halt', ada)
    assert [(problem.line, problem.suggestion) for problem in drafts.problems(shop)] == [(17, "Total")]


def test_a_rule_that_no_longer_parses_keeps_its_place_in_the_list(shop, ada):
    drafts.save(shop.rules.get(name="Big"), 'RULE "Big" PRIORITY 10 IF (', ada)
    assert firing_order(shop)[0] == ("Big", 10)


def test_text_without_a_heading_cannot_join_the_rule_before_it(shop, ada):
    with pytest.raises(Refused, match="must start with"):
        drafts.save(shop.rules.get(name="Small"), "Halt", ada)


def test_declarations_saved_with_a_rule_get_rows_beside_it(shop, ada):
    small = shop.rules.get(name="Small")
    text = 'CONST A = 1\n\nRULE "Tiny" IF A = 1 THEN Halt\n\nRULE "Next" IF true THEN Halt'
    drafts.save(small, text, ada)
    assert text in drafts.text_of(shop)
    assert shop.rules.get(pk=small.pk).name == "Tiny"


def test_new_rules_go_last_and_other_declarations_before_the_rules(shop, ada):
    drafts.add(shop, 'RULE "Last" IF true THEN Halt', ada)
    drafts.add(shop, "CONST Small = 1", ada)
    text = drafts.text_of(shop)
    assert text.endswith('\n\nRULE "Last" IF true THEN Halt\n')
    assert "CONST Large = 100\n\nCONST Small = 1\n\n# Big" in text


def test_the_second_to_save_a_rule_is_told_and_may_then_overwrite(shop, ada, ben):
    mine, theirs = shop.rules.first(), shop.rules.first()
    drafts.save(theirs, theirs.text.replace("big", "huge"), ben, 1)
    text = mine.text.replace("big", "large")
    with pytest.raises(Conflict, match="ben changed rule “Big”") as raised:
        drafts.save(mine, text, ada, 1)
    assert "huge" in raised.value.theirs
    assert drafts.save(mine, text, ada, raised.value.revision).text == text


def test_two_people_may_save_different_rules(shop, ada, ben):
    big, small = shop.rules.all()[:2]
    drafts.save(big, big.text + "; Halt", ada, 1)
    drafts.save(small, small.text + "; Halt", ben, 1)
    assert drafts.text_of(shop).count("; Halt") == 2


def test_of_saves_at_the_same_moment_exactly_one_wins(transactional_db, shop, ada):
    def save(number):
        rule = Rule.objects.get(name="Big")
        try:
            return drafts.save(rule, f'RULE "Big" IF Order.Total > {number} THEN Halt', ada, 1).text
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        saved = [text for text in pool.map(save, range(8)) if text]
    assert saved == [shop.rules.get(name="Big").text]


def test_saving_a_rule_that_was_deleted_says_so(shop, ada, ben):
    mine = shop.rules.first()
    drafts.delete(shop.rules.first(), ben)
    with pytest.raises(Refused, match="deleted"):
        drafts.save(mine, mine.text + "; Halt", ada, 1)


def test_a_deleted_rule_is_restored_to_its_place_once(shop, shop_text, ada):
    entry = drafts.delete(shop.rules.get(name="Small"), ada)
    drafts.restore(entry, ada)
    assert drafts.text_of(shop) == shop_text
    with pytest.raises(Refused, match="already back"):
        drafts.restore(entry, ada)


def test_copies_get_names_of_their_own(shop, ada):
    for _ in range(2):
        drafts.duplicate(shop.rules.get(name="Small"), ada)
    assert [name for name, _ in firing_order(shop)] == [
        "Big",
        "Small",
        "Small (copy 2)",
        "Small (copy)",
        "Free",
    ]
    assert drafts.problems(shop) == []


def test_a_moved_rule_takes_its_neighbours_priority_and_fires_there(shop, ada):
    drafts.move(shop.rules.get(name="Free"), shop.rules.get(name="Big"), ada, before=True)
    assert firing_order(shop) == [("Free", 10), ("Big", 10), ("Small", 0)]
    assert compiled.ruleset_of(compiled.snapshot(shop)).run({"Order": {"Total": 0}}).fired == [
        "Free",
        "Small",
    ]


def test_a_new_whole_text_keeps_the_rows_that_stay_and_logs_the_rest(shop, shop_text, ben):
    before = dict(shop.rules.values_list("name", "pk"))
    text = shop_text.replace("CONST Large = 100", "CONST Large = 100\nCONST Tiny = 1").replace("= 0", "< 1")
    drafts.replace(shop, text, ben, shop.revision)
    assert drafts.text_of(shop) == text
    assert dict(shop.rules.values_list("name", "pk")) == before
    assert list(shop.rules.values_list("revision", flat=True)) == [1, 1, 2]
    assert log(shop) == ["ada created the ruleset", "ben changed rule “Free”", "ben added CONST Tiny"]


def test_a_rule_renamed_in_the_whole_text_keeps_its_row(shop, shop_text, ada):
    key = shop.rules.get(name="Small").pk
    drafts.replace(shop, shop_text.replace('"Small"', '"Modest"'), ada)
    assert shop.rules.get(pk=key).name == "Modest"


def test_a_whole_text_does_not_overwrite_a_colleagues_rule(shop, shop_text, ada, ben):
    seen = shop.revision
    drafts.edit(shop.rules.first(), ben, enabled=False)
    with pytest.raises(Conflict, match="ben changed the draft"):
        drafts.replace(shop, shop_text + "# more\n", ada, seen)


def test_saving_the_same_text_is_no_change(shop, shop_text, ada):
    seen = shop.revision
    drafts.replace(shop, shop_text, ada, seen)
    drafts.save(shop.rules.first(), shop.rules.first().text, ada, 1)
    assert (shop.revision, len(log(shop))) == (seen, 1)


def test_an_archived_ruleset_cannot_change(shop, ada):
    rulesets.set_archived(shop, ada, True)
    with pytest.raises(Refused, match="archived"):
        drafts.delete(shop.rules.first(), ada)


def test_rulesets_of_one_name_get_different_addresses(make_ruleset):
    slugs = [make_ruleset("", name).slug for name in ("Prix d'été", "Prix d'été", "価格")]
    assert slugs == ["prix-dete", "prix-dete-2", "ruleset"]


def test_one_text_is_compiled_once(shop, ada):
    first = compiled.ruleset_of(compiled.snapshot(shop))
    assert compiled.ruleset_of(compiled.snapshot(shop)) is first
    drafts.edit(shop.rules.first(), ada, enabled=False)
    assert compiled.ruleset_of(compiled.snapshot(shop)) is not first


@pytest.mark.parametrize("seed", range(5))
def test_any_series_of_whole_texts_leaves_the_rows_that_a_new_ruleset_would_have(make_ruleset, ada, seed):
    def stored(ruleset):
        return (
            [(row.label, row.text) for row in rows.in_order(ruleset)],
            list(ruleset.rules.exclude(text__contains="broken").values_list("priority")),
            list(ruleset.members.values_list("fact__name", "name")),
        )

    random = Random(seed)
    shapes = [
        'RULE "r{0}" PRIORITY {1} IF true THEN Halt',
        'RULE "r{0}" PRIORITY {1} IF broken (',
        "FACT F{0}\n  M{1}: text",
        "FACT F{0}\n  broken",
        "CONST C{0} = {1}",
        "# remark {0}",
    ]
    ruleset = make_ruleset("")
    for _ in range(8):
        parts = [random.choice(shapes).format(random.randrange(3), random.randrange(3)) for _ in range(12)]
        text = "".join(part + "\n" * random.randint(1, 3) for part in parts).rstrip() + "\n"
        drafts.replace(ruleset, text, ada)
        assert drafts.text_of(ruleset) == text
        assert stored(ruleset) == stored(make_ruleset(text))
