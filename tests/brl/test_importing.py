from decimal import Decimal

import pytest

from engine.brl.enums import enum_stream
from engine.brl.importing import BrlError, read_brl
from engine.errors import RulesError
from rulewright import Ruleset
from tests.brl import markup as b
from tests.brl.markup import ALWAYS, arithmetic, compare, el, policy, roles, rule, typed
from tests.brl.trips import found, imported, order, run, text_of

ORDER, HELPER, CUSTOMERS = b.Nodes("/Order"), b.Objects("Helper"), b.Rows("Customers")
N, TEXT, WHEN = ORDER("N"), ORDER("Text", "string"), ORDER("When", "datetime")
NULL = el("constant", el("null", type="string"))
GIVEN = "<N>7</N><Text>abc</Text><When>2024-03-03T10:20:30</When><Yes>true</Yes><Empty/>"


def year(number):
    return typed("datetime", f"{number}-01-01T00:00:00.0000000+01:00")


def test_the_text_reads_as_a_person_would_write_it():
    item = b.Nodes("/Order/Items/Item", instances=200, selectivity=0.25)
    other = b.Nodes("/Order/Items/Item", instances=200, selectivity=0.25, instance=1)
    xml = policy(
        [item, other, HELPER],
        rule(
            "Twice [old]",
            el(
                "and",
                compare(item("@sku", "string"), "equal", other("@sku", "string")),
                el("exists", item("@gift")),
            ),
            HELPER("set_Count", arithmetic(HELPER("get_Count", sideeffects=False), "add", item("Qty"))),
            priority=-2,
            active=False,
        ),
        name="Duplicates",
        number="1.10",
    )
    assert text_of(xml) == (
        "# Version 1.10, saved 2024-05-16T05:47:09Z by kim\n"
        'RULESET "Duplicates" VERSION 1.10\n\nCHAINING EXPLICIT\n\nREPEATS FIRST\n\n'
        'NAMESPACE shop = "urn:shop"\n\n'
        "# From the document type Shop.Order (Order.xsd)\n"
        'FACT Item XML AT "/shop:Order/Items/Item" INSTANCES 200 SELECTIVITY 25%\n'
        '  sku: text AT "@sku"\n  gift: text AT "@gift" OPTIONAL\n  Qty: integer OPTIONAL\n\n'
        "# From the .NET class Shop.Helper (Shop, Version=1.0.0.0)\n"
        "FACT Helper CLASS INSTANCES 16 SELECTIVITY 100%\n  Count: decimal OPTIONAL CACHED\n\n"
        'RULE "Twice [old]" PRIORITY -2 DISABLED FOR Item, Item_1: Item\n'
        "IF Item.sku = Item_1.sku AND Item.gift IS NOT NULL\n"
        "THEN Helper.Count = Helper.Count + Item.Qty\n"
    )


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (compare(N, "not equal", 7), False),
        (compare(N, "greater than or equal to", Decimal("7.0")), True),
        (compare(ORDER("N", "string"), "less than", 10), True),
        (compare(N, "equal", "7"), True),
        (compare(TEXT, "equal", "ABC"), False),
        (compare(ORDER("Empty", "string"), "equal", ""), True),
        (compare(TEXT, "not equal", NULL), True),
        (compare("1", "equal", "1"), True),
        (roles("range", testvalue=N, rangelow=7, rangehigh=9), True),
        (roles("range", testvalue=N, rangelow=8, rangehigh=9), False),
        (roles("after", time1=WHEN, time2=year(2024)), True),
        (roles("before", time1=WHEN, time2=year(2024)), False),
        (roles("between", time1=WHEN, time2=year(2024), time3=year(2025)), True),
        (roles("match", pattern="b.$", input=TEXT), True),
        (roles("match", input=TEXT, pattern="^b"), False),
        (el("exists", ORDER("Empty")), True),
        (el("not", el("exists", ORDER("Absent"))), True),
        (el("and", el("exists", ORDER("Absent")), compare(ORDER("Absent"), "equal", 1)), False),
        (el("predicate", ORDER("Yes", "boolean")), True),
        (
            el("or", el("predicate", ORDER("Yes", "boolean")), compare(ORDER("Yes", "string"), "equal", "")),
            True,
        ),
    ],
)
def test_each_predicate(condition, holds):
    assert bool(run(policy([ORDER], rule("Test", condition)), order(GIVEN)).fired) is holds


@pytest.mark.parametrize(
    ("value", "of", "written"),
    [
        (arithmetic(10, "subtract", arithmetic(N, "subtract", 1)), "int", "4"),
        (arithmetic(arithmetic(N, "add", 1), "multiply", Decimal("0.5")), "decimal", "4.0"),
        (arithmetic(N, "divide", 2), "decimal", "3.5"),
        (arithmetic(N, "remainder", 4), "int", "3"),
        (arithmetic(N, "power", 2), "double", "49"),
        (el("negate", N), "int", "-7"),
        (arithmetic(TEXT, "add", "d"), "string", "abcd"),
        (N, "string", "7"),
        ("12", "int", "12"),
        (typed("float", "1E-05"), "float", "0.00001"),
        (roles("month", time=WHEN), "int", "3"),
        (roles("dayofweek", time=WHEN), "int", "0"),
        ('say "hi" \\ <&>\n', "string", 'say "hi" \\ <&>\n'),
    ],
)
def test_each_function(value, of, written):
    result = run(policy([ORDER], rule("Set", ALWAYS, ORDER("Out", of, value))), order(GIVEN))
    assert found(result, "Out") == [written]


def test_methods_are_listed_in_calls_until_the_host_supplies_them():
    class Helper:
        def Log(self, text):
            logged.append(text)

    logged = []
    xml = policy([ORDER, HELPER], rule("Tell", ALWAYS, HELPER("Log", TEXT), HELPER("Log", N), HELPER("Send")))
    listed = [(each["action"], each["args"]) for each in run(xml, order(GIVEN), {"Helper": {}}).calls]
    assert listed == [("Helper.Log", ["abc"]), ("Helper.Log", [7]), ("Helper.Send", [])]
    assert run(xml, order(GIVEN), Helper(), classes=[Helper]).calls == [{"action": "Helper.Send", "args": []}]
    assert logged == ["abc", 7]
    assert "The methods of Helper: Log, Send" in str(imported(xml).report)


def test_a_result_takes_its_type_from_a_comparison_before_a_parameter():
    got = HELPER("Get", "key")
    xml = policy(
        [HELPER],
        rule("Store", ALWAYS, HELPER("Set", 5), HELPER("Set", got), HELPER("Set", HELPER("Upper", "a"))),
        rule("Test", compare(got, "equal", "x")),
    )
    assert {"  Get(text): text", "  Upper(text): text"} <= set(text_of(xml).splitlines())


def test_a_property_that_is_given_a_text_field_may_be_a_number():
    xml = policy(
        [ORDER, HELPER],
        rule("Copy", compare(HELPER("get_Total"), "less than", 5), HELPER("set_Total", ORDER("N", "string"))),
    )
    assert run(xml, order(GIVEN), {"Helper": {"Total": 1}}).facts == {"Helper": [{"Total": 7}]}


def test_rows_come_from_json_or_a_table_and_one_with_a_null_drops_out():
    known = compare(CUSTOMERS("Customer Name"), "equal", TEXT)
    xml = policy([ORDER, CUSTOMERS], rule("Rate", known, ORDER("Out", "int", CUSTOMERS("Rate", "int"))))
    rows = {"Customers": [{"Customer Name": "abc", "Rate": 3}, {"Customer Name": None, "Rate": 4}]}
    assert found(run(xml, order(GIVEN), rows), "Out") == ["3"]
    with_data = text_of(xml) + '\nDATA Customers\n| CustomerName | Rate |\n| "abc" | 5 |\n'
    assert found(Ruleset.parse(with_data).run(order(GIVEN)), "Out") == ["5"]


def test_a_bare_string_is_a_fact():
    context = el("reference", el("classref", ref="string"))
    assert run(policy([], rule("Is", compare(context, "equal", "a"))), {"String": {"Value": "a"}}).fired == [
        "Is"
    ]


COLOUR = b.Binding("Colour", el("class", *HELPER.place, ref="Colour", class_="Colour"))


def painting(stream):
    value = el("constant", el("object", stream, classref="Colour", encoding="base64"))
    return policy([HELPER, COLOUR], rule("Paint", ALWAYS, HELPER("Paint", value)))


@pytest.mark.parametrize("number", [0, 3, -1, 2**40])
def test_an_enum_is_its_number(number):
    result = run(painting(enum_stream("Shop.Colour", "Shop", number)), {"Helper": {}})
    assert result.calls[0]["args"] == [number]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (painting("AAEAAAD/////AQAAAAAAAAAGAQAAAAFhCw=="), "no enum"),
        (painting("not base64!"), "no enum"),
        (policy([ORDER], rule("Paint", compare(N, "resembles", 1))), "“resembles” is unknown"),
        (policy([ORDER], rule("Paint", ALWAYS, el("teleport"))), "<teleport> is unknown"),
        (policy([ORDER], rule("Paint", el("findall", N), active=False)), "<findall> has no counterpart"),
        (policy([], rule("Paint", compare(N, "equal", 1))), "binding “xml/Order”"),
        (policy([ORDER], rule("Paint", compare(N, "equal", "many"))), "“many” cannot be read"),
        (policy([ORDER], rule("Paint", roles("match", pattern="(?!a)", input=TEXT))), "not a valid pattern"),
        (policy([ORDER], rule("Paint", ALWAYS, priority="high")), "priority “high”"),
        (policy([ORDER], rule("Paint", el("and"))), "holds no condition"),
    ],
)
def test_a_rule_that_is_not_understood_is_kept_and_blocks_running(xml, cause):
    result = imported(xml)
    (problem,) = result.report.blocking
    assert (cause in problem.message, problem.line) == (True, 3)
    assert result.report.not_understood == [problem.message]
    assert 'RULE "Paint"' in result.text
    with pytest.raises(RulesError):
        Ruleset.parse(result.text)


def test_the_report_tells_of_each_setting():
    settings = [
        el("maxexecutionloopdepth", 99),
        el("factretriever", el("class", "Shop.Rates")),
        el("colour", 1),
    ]
    result = imported(policy([], configuration=settings))
    assert "LIMIT 99 FIRINGS" in result.text
    assert "Shop.Rates" in result.report.host[0]
    assert result.report.not_understood == ["This setting is left out: <colour>1</colour>"]


def test_names_that_the_language_refuses_or_that_clash_are_changed():
    first, second = b.Nodes("/Order/From/If"), b.Nodes("/Order/To/If")
    xml = policy([first, second], rule("Names", compare(first("post-code"), "equal", second("post.code"))))
    assert "IF If_.postCode = ToIf.postCode\n" in text_of(xml)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    xml = policy([ORDER], rule("Größe", compare(TEXT, "equal", "é")))
    saved = xml.replace("utf-8", encoding.removesuffix("-sig")).replace("\n", "\r\n").encode(encoding)
    assert imported(saved).text == text_of(xml)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<Order/>", "starts with <order>"),
        ("<brl><ruleset></brl>", "line 1, column"),
        ("<brl/>", "no ruleset"),
        ("<brl>\n<policy/></brl>", "line 2: <policy>"),
        ('<!DOCTYPE brl [<!ENTITY a "b">]><brl>&a;</brl>', "entities are not read"),
    ],
)
def test_what_is_not_brl_is_refused(xml, cause):
    with pytest.raises(BrlError, match=cause):
        read_brl(xml)
