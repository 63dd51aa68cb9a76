import pytest

from engine.facts.files import read_pasted
from engine.tracing.events import Level
from tests.tracking.pages import RULESET_PAGES, every_page_of
from tracking.execution import execute
from tracking.models import Policy

RUN_PAGES = ["", "timeline/", "steps/", "why/", "why-not/", "trace.json", "trace.txt"]
FRAGMENT = {"HX-Request": "true", "HX-Request-Type": "partial"}


def changed_lines(client, run):
    rows = client.get(run.get_absolute_url()).context["rows"]
    return [row.heading or (row.before, row.after) for row in rows if row.heading or row.changed]


def test_changes_are_marked_fact_by_fact_even_after_a_retraction(signed_in, run_text):
    text = """FACT Item
  N: integer
  Big: boolean
RULE "Drop" IF Item.N = 1 THEN Retract(Item)
RULE "Mark" IF Item.N = 3 THEN Item.Big = true"""
    run = run_text(text, {"Item": [{"N": 1}, {"N": 2}, {"N": 3, "note": "kept"}]})
    assert changed_lines(signed_in, run) == [
        "Item, retracted",
        ("{", None),
        ('  "N": 1', None),
        ("}", None),
        "Item",
        "Item",
        (None, '  "Big": true'),
    ]


def test_changes_are_marked_in_xml_that_was_sent_on_one_line(signed_in, run_text):
    text = 'FACT Order XML\n  Total: decimal\nRULE "Halve" IF Order.Total = 8 THEN Order.Total = 4'
    run = run_text(
        text, *read_pasted('<o:Order xmlns:o="urn:o"><o:Id>1</o:Id><o:Total>8</o:Total></o:Order>')
    )
    assert changed_lines(signed_in, run) == [
        "Order document",
        ("  <o:Total>8</o:Total>", "  <o:Total>4</o:Total>"),
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("kind=fire&fact=4", ["fire"] * 3),
        ("rule=Bulk discount", ["fire", "assign", "assign"]),
        ("kind=agenda-remove", ["agenda-remove"]),
        ("rule=Bulk discount&fact=3&detail=everything", ["test"]),
    ],
)
def test_the_timeline_is_filtered_by_kind_rule_and_fact(signed_in, run_example, query, expected):
    run = run_example("order", "*.json")
    assert [
        row["kind"] for row in signed_in.get(f"/runs/{run.pk}/timeline/?{query}").context["rows"]
    ] == expected


@pytest.mark.parametrize("level", [Level.OUTCOME, Level.FIRINGS, Level.EVERYTHING])
def test_a_run_on_live_objects_says_plainly_that_it_cannot_be_replayed(signed_in, make_ruleset, level):
    class Person:
        age = 30

    ruleset = make_ruleset(
        'FACT Person CLASS\n  age: integer\nRULE "A" IF Person.age > 1 THEN Person.age = 0\n'
        'RULE "B" IF Person.age > 2 THEN Halt'
    )
    Policy.objects.create(ruleset=ruleset, level=level)
    run = execute(ruleset, [Person()], caller="test", classes=[Person]).run
    pages = every_page_of(signed_in, run)
    assert "live Python objects (Person)" in pages[f"/runs/{run.pk}/"]
    assert ("cannot be replayed" in pages[f"/runs/{run.pk}/steps/"]) == (level < Level.EVERYTHING)


def test_users_text_stays_text(signed_in, run_text):
    markup = "<i>&</i>"
    text = f'VALUE T: text\nRULE "{markup}" IF T != "" THEN T = ""\nRULE "{markup}!" IF T = "!" THEN Halt'
    run = run_text(text, {"T": markup}, correlation_id=markup)
    for address in every_page_of(signed_in, run):
        assert "trace." in address or "<i>" not in signed_in.get(address).text, address


@pytest.mark.parametrize("value", ["", "-1", "0", "²", "9" * 18, "9" * 30, "x%00", "0001-01-01T00:00"])
def test_no_mistake_in_an_address_fails_the_server(signed_in, run_example, value):
    run = run_example("loan", "approved/*")
    addresses = [f"/runs/{run.pk}/{name}" for name in RUN_PAGES] + [
        f"/rulesets/loan/{name}" for name in RULESET_PAGES
    ]
    for names in (
        "step page line days at run seen q detail",
        "fact member kind rule",
        "ruleset version since correlation_id",
    ):
        query = "&".join(f"{name}={value}" for name in names.split())
        for address in ["/runs/", *addresses]:
            assert signed_in.get(f"{address}?{query}").status_code in (200, 404), (address, query)


def test_the_list_answers_a_poll_with_nothing_until_there_is_a_new_run(signed_in, run_example):
    address = f"/runs/?seen={run_example('loan', 'approved/*').pk}"
    assert signed_in.get(address, headers=FRAGMENT).status_code == 204
    assert (
        run_example("loan", "declined/*").get_absolute_url() in signed_in.get(address, headers=FRAGMENT).text
    )


def test_the_json_export_holds_the_run_and_its_events(signed_in, run_example):
    response = signed_in.get(f"/runs/{run_example('loan', 'declined/*').pk}/trace.json?detail=everything")
    exported = response.json()
    assert response["Content-Disposition"].startswith("attachment")
    assert (exported["version"], exported["replayed"], exported["result"]["fired"]) == (1, True, [])
    assert [event["kind"] for event in exported["events"]] == ["assert", "assert", "test"]


def test_a_viewer_reads_but_does_not_tune_and_someone_with_no_role_sees_nothing(
    client, run_example, user_in, django_user_model
):
    run = run_example("loan", "approved/*")
    addresses = [
        "/runs/",
        *(f"/runs/{run.pk}/{name}" for name in RUN_PAGES),
        *(f"/rulesets/loan/{name}" for name in RULESET_PAGES),
    ]
    assert {client.get(address).status_code for address in addresses} == {302}
    client.force_login(django_user_model.objects.create_user("stranger"))
    assert {client.get(address).status_code for address in addresses} == {403}
    client.force_login(user_in("viewer"))
    assert {client.get(address).status_code for address in addresses} == {200}
    assert client.post("/rulesets/loan/tuning/", {"apply": "all"}).status_code == 403


def test_a_draft_with_mistakes_still_has_its_pages(signed_in, make_ruleset):
    ruleset = make_ruleset('FACT A\n  N: number\nRULE "R" IF')
    pages = {name: signed_in.get(f"/rulesets/{ruleset.slug}/{name}") for name in RULESET_PAGES}
    assert {page.status_code for page in pages.values()} == {200}
    assert "The draft has mistakes" in pages["network/"].text
