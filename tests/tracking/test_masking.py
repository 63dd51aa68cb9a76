import pytest

from composer.services import drafts
from engine.facts.files import read_pasted
from engine.tracing.phrases import MASKED
from tests.tracking.pages import every_page_of

SECRET = "86420975"
PERSON = """FACT Person
  Pin: integer SENSITIVE
  Name: text OPTIONAL
  Copy: text
VALUE Out: decimal
ACTION Send(integer)
ACTION Show(Person)
FUNCTION Echo(Person): integer
"""
GIVEN = f'{{"Person": {{"Pin": {SECRET}}}}}'
CASES = {
    "copied, passed on and compared": (
        PERSON
        + 'RULE "R" IF Person.Pin > 1 THEN Person.Copy = "is " + Person.Pin; Send(Person.Pin); Show(Person)\n'
        'RULE "Not" FOR Person IF Person.Pin * 1 < 5 OR MAX(p.Pin FOR p: Person) IN [1, 2] THEN Halt',
        GIVEN,
    ),
    "overwritten and retracted": (
        PERSON + 'RULE "R" IF Person.Pin > 1 THEN Person.Pin = 0; Retract(Person)',
        GIVEN,
    ),
    "returned by a function": (PERSON + 'RULE "R" IF Echo(Person) > 1 THEN Out = Echo(Person)', GIVEN),
    "fetched by a function": (
        'VALUE Pin: integer SENSITIVE\nFUNCTION Fetch(): integer\nRULE "R" IF Fetch() > 1 THEN Pin = Fetch()',
        "{}",
    ),
    "the original of a marked copy": (
        PERSON + 'VALUE Typed: integer\nRULE "R" IF true THEN Assert new Person(Pin = Typed)',
        f'{{"Typed": {SECRET}}}',
    ),
    "quoted by an error": (
        PERSON + 'FUNCTION Fail(integer): integer\nRULE "R" IF true THEN Out = Fail(Person.Pin)',
        GIVEN,
    ),
    "in refused input": (
        PERSON + 'RULE "R" IF Person.Pin > 1 THEN Halt',
        f'{{"Person": {{"Pin": "{SECRET}x"}}}}',
    ),
    "under a mistyped key": (PERSON + 'RULE "R" IF Person.Pin > 1 THEN Halt', GIVEN.replace("Pin", "Pn")),
    "in other letter case": (PERSON + 'RULE "R" IF Person.Pin > 1 THEN Halt', GIVEN.replace("Pin", "PIN")),
    "joined on": (
        PERSON + 'FACT Card\n  Code: integer\nRULE "R" IF Card.Code = Person.Pin THEN Halt',
        GIVEN + f'{{"Card": {{"Code": {SECRET}}}}}',
    ),
    "a value": ('VALUE Pin: text SENSITIVE\nRULE "R" IF Pin = "1" THEN Halt', f'{{"Pin": "{SECRET}"}}'),
    "nested, by a path, in a subtype": (
        'FACT Base\n  Pins: list of text AT "card.pins" SENSITIVE\nFACT Home\n'
        'FACT Member EXTENDS Base IN Home AT "members"\nRULE "R" IF Member.Pins CONTAINS "1" THEN Halt',
        f'{{"Home": {{"members": [{{"card": {{"pins": ["{SECRET}"]}}}}]}}}}',
    ),
    "an XML attribute, copied to a new document": (
        'FACT P XML\n  Pin: text AT "Card/@pin" SENSITIVE\nFACT Q XML\n  Code: text\n'
        'RULE "R" IF P.Pin != "" THEN Assert new Q(Code = P.Pin)',
        f'<P><Card pin="{SECRET}"/></P>',
    ),
    "a computed XPath": (
        'FACT P XML\n  Pin: text AT "concat(A, B)" SENSITIVE\n  A: text\nRULE "R" IF P.Pin != "" THEN Halt',
        f"<P><A>{SECRET}</A><B/></P>",
    ),
    "an element read whole by another member": (
        'FACT P XML\n  Pin: text AT "Card/Pin" SENSITIVE\n  All: text AT "."\nACTION Show(P)\n'
        'RULE "R" IF P.All != "" THEN Show(P)',
        f"<P><Card><Pin><![CDATA[{SECRET}]]></Pin></Card></P>",
    ),
    "an element read whole by another type": (
        'FACT P XML AT "/R/P"\n  Pin: text SENSITIVE\nFACT R XML\n  All: text AT "P"\n'
        'RULE "R" IF R.All != "" THEN Halt',
        f"<R><P><Pin>{SECRET}</Pin></P></R>",
    ),
    "an XML type that is the element itself": (
        'FACT P XML\n  Pin: text SENSITIVE\nFACT Part XML IN P AT "*"\n  Body: text AT "."\n'
        'RULE "R" IF Part.Body != "" THEN Halt',
        f"<P><Pin>{SECRET}</Pin></P>",
    ),
}


def fail(number):
    raise ValueError(f"no account {number}")


FUNCTIONS = {"Echo": lambda person: person["Pin"], "Fail": fail, "Fetch": lambda: SECRET}


def showing_the_secret(client, user, run, secret=SECRET):
    client.force_login(user)
    return [address for address, text in every_page_of(client, run).items() if secret in text]


@pytest.mark.parametrize(("text", "facts"), CASES.values(), ids=CASES)
def test_no_page_or_export_shows_a_sensitive_value_without_the_permission(
    client, run_text, ada, ben, text, facts
):
    run = run_text(text, *read_pasted(facts), functions=FUNCTIONS if "FUNCTION" in text else ())
    assert showing_the_secret(client, ben, run) == []
    client.force_login(ada)
    assert SECRET in client.get(run.get_absolute_url()).text


def test_the_loans_ssn_is_masked_and_the_rest_is_not(client, run_example, ben):
    run = run_example("loan", "approved/*")
    assert showing_the_secret(client, ben, run, "000-12-3456") == []
    document = client.get(f"/runs/{run.pk}/trace.json").json()["inputs"][0]
    assert f"<SSN>{MASKED}</SSN>\n  <Income>40000</Income>" in document


def test_marking_a_member_later_hides_it_in_earlier_runs(client, run_text, ada, ben):
    text = PERSON + 'RULE "R" IF Person.Pin > 1 THEN Halt'
    run = run_text(text.replace(" SENSITIVE", ""), *read_pasted(GIVEN))
    assert showing_the_secret(client, ben, run)
    drafts.replace(run.ruleset, text, ada)
    assert showing_the_secret(client, ben, run) == []


def test_removing_the_mark_does_not_uncover_earlier_runs(client, run_text, ben):
    text = PERSON + 'RULE "R" IF Person.Pin > 1 THEN Halt'
    run = run_text(text, *read_pasted(GIVEN))
    drafts.replace(run.ruleset, text.replace(" SENSITIVE", ""), ben)
    assert showing_the_secret(client, ben, run) == []
