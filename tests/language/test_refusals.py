import pytest

from engine.errors import RulesError
from engine.language.checker import check_text, diagnose
from engine.language.parser import parse
from tests.language.shop import SHOP, rule


def problems(text):
    with pytest.raises(RulesError) as refused:
        check_text(text)
    return refused.value.problems


def marked(problem):
    return problem.source_line[problem.column - 1 :][: problem.length]


def test_a_message_gives_line_column_source_and_the_name_that_was_meant():
    (problem,) = problems('FACT Order\n  Amount: decimal\nRULE "Large"\nIF Order.Amuont > 5 THEN Halt')
    assert str(problem) == (
        "line 4, column 10: Order has no member Amuont. Did you mean Amount?\n"
        "    IF Order.Amuont > 5 THEN Halt\n"
        "             ^^^^^^"
    )


@pytest.mark.parametrize(
    ("text", "mark", "cure"),
    [
        (rule("Ordr.Total > 1"), "Ordr", "Order"),
        (rule("order.Total > 1"), "order", "Order"),
        (rule('Status = "a" AND Order.Rush'), "Status", "Order.Status"),
        (rule("Order.Status = Open"), "Open", '"Open"'),
        (rule("Order.Status = 5"), "5", '"5"'),
        (rule('Order.Total > "5.5"'), '"5.5"', "5.5"),
        (rule('Order.Rush = "True"'), '"True"', "true"),
        (rule('Order.Status IN "a"'), '"a"', '["a"]'),
        (rule("Order.Total ≥ 1"), "≥", ">="),
        (rule("Order.Placed < Today"), "Today", "Today()"),
        (rule("Rund(Order.Total) > 1"), "Rund", "Round"),
        (rule("SUM(Line.Qty) > 1"), "SUM(Line.Qty)", "SUM(Line.Qty FOR Line)"),
        (rule("Claim IS NULL"), "Claim IS NULL", "NOT EXISTS(Claim)"),
        (rule("Out > 1 OR Claim.Total > 1"), "Claim.Total > 1", "EXISTS(Claim WHERE Claim.Total > 1)"),
        (rule("EXISTS(Line WERE Line.Qty > 1)"), "WERE", "WHERE"),
        (rule(actions="Order.Count = Order.Total / 2"), "Order.Total / 2", "Round(Order.Total / 2)"),
        (rule(actions="Order.Status = Order.Total"), "Order.Total", "Text(Order.Total)"),
        (rule(actions="Order.Placed = Now()"), "Now()", "Date(Now())"),
        (rule(actions="Out == 1"), "==", "="),
        (rule(actions='Notfy("a")'), "Notfy", "Notify"),
        (rule(actions="Retrct Order"), "Retrct", "Retract"),
        (rule(actions="Retract(Order.Total)"), "Order.Total", "Order"),
        (rule(actions="Assert Claim(Total = 1)"), "Claim", "new Claim"),
        (
            rule(actions="Assert new Line(Qty = 1)"),
            "Assert new Line(Qty = 1)",
            "Assert new Line(Qty = 1) IN Order",
        ),
        (rule(heading="PRORITY 5"), "PRORITY", "PRIORITY"),
        (rule() + 'RUEL "next" IF true THEN Halt', "RUEL", "RULE"),
        ("FACT A\n  B: string", "string", "text"),
        ("FACT A\n  B: list of decmal", "decmal", "decimal"),
        ("FACT A\n  B: text OPTINAL", "OPTINAL", "OPTIONAL"),
        ("FACT Base\nFACT A EXTENDS Bse", "Bse", "Base"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_suggestion_cures_the_mistake(text, mark, cure):
    (problem,) = problems(text)
    assert (marked(problem), problem.suggestion) == (mark, cure)
    line = problem.source_line
    check_text(text.replace(line, line[: problem.column - 1] + cure + line[problem.column - 1 + len(mark) :]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rule("Order.Total > ?"), "not filled in"),
        (rule('Order.Total > ?"1 +"'), "not finished"),
        (rule(actions="Assert new ?()"), "not filled in"),
        (rule(actions="?(1)"), "not filled in"),
        (rule(heading='FOR ?"a b": Order'), "not finished"),
        ("CONST A = 1\nFACT\n?", "Expected a name"),
        (rule("Order.Total"), "IF needs a boolean, but Order.Total is a decimal"),
        (rule("1 < Order.Total < 5"), "do not chain"),
        (rule("Order.Count IN (1, 2)"), "square brackets"),
        (rule("Order.Count IN [1, null]"), "IS NULL"),
        (rule('Order.Count IN [1, "a"]'), "do not go together"),
        (rule("Order.Count IN Eu"), "needs a list of integer"),
        (rule("Order.Status = “Open”"), "straight double quotes"),
        (rule("Order.Status = 'Open'"), "straight double quotes"),
        (rule('Order.Status = "Open'), "no closing quote"),
        (rule('Order.Status = "a\0"'), "U+0000"),
        (rule("Order.Rush\u200b"), "zero width space"),
        (rule("Order.Rush && Order.Rush"), "Write AND"),
        (rule("Order.Rush > false"), "needs a number, a text or a date"),
        (rule('Order.Placed > "31/12/2030"'), "is not a date"),
        (rule('Order.Placed IN ["2030-02-30"]'), "is not a date"),
        (rule('Order.Days CONTAINS "soon"'), "is not a date"),
        (rule("Order.Placed > Order.Status"), "do not go together"),
        (rule("Order.Placed + 1 > Today()"), "AddDays"),
        (rule('Order.Status MATCHES "(a"'), "not a valid pattern"),
        (rule("COUNT(Order.Tags) > 1"), "Length"),
        (rule("Round() = 1"), "Round(x[, places])"),
        (rule("Position(Order) = 1"), "a nested fact"),
        (rule("Score(Claim) = 1"), "needs a fact of type Order"),
        (rule('Notify("a")'), "gives no result"),
        (rule("Order. > 1"), "a member of Order"),
        (rule("Line.Qty > 1", heading="FOR a: Order, b: Order"), "IN a or IN b"),
        (rule(heading="FOR l: Line IN Claim"), "Line lies in Order"),
        (rule(heading="FOR Order, Order"), "listed twice"),
        (rule(heading="FOR Out: Order"), "is taken"),
        (rule(heading="PRIORITY 1 PRIORITY 2"), "given twice"),
        (rule(heading="PRIORITY 1.5"), "whole number"),
        (rule(actions="Eu = []"), "is a constant"),
        (rule(actions="Score(Order)"), "must be assigned"),
        (rule(actions='Append(Order.Status, "a")'), "needs a list"),
        (rule(actions="Out = 1 AND Order.Total = 2"), "not by AND"),
        (rule(actions="Order.Rush = true AND Order.Total = 2"), "not by AND"),
        (rule(actions="Out = 1 Out = 2"), "a new line or ;"),
        (rule(actions="Halt\nELSE Halt"), "no ELSE"),
        (rule(actions="Assert new Claim(Order)"), "Order.Count is an integer"),
        (rule(actions="Assert new Claim(1)"), "which member"),
        (rule(actions="Assert new Claim(Total = 1, Total = 2)"), "given twice"),
        (rule() + 'RULE "r" IF true THEN Halt', "already called"),
        (rule("Order.Rush", heading='GROUP "g"') + 'RULE "s" GROUP "g" IF true THEN Halt', "the same types"),
        (SHOP + "VALUE Order: text", "already declared"),
        ("FACT A\n  B: text\n  B: text", "already has"),
        ("FACT A\n  B: text C: text", "its own line"),
        ("FACT A\n  B: integer DEFAULT 1.5", "needs an integer"),
        ("FACT A\n  B: date DEFAULT Today()", "fixed value"),
        ("FACT A\n  Go()", "Only a CLASS"),
        ("FACT A\nFACT B\n  C: A", "FACT A IN"),
        ("FACT A EXTENDS B\nFACT B EXTENDS A", "back to itself"),
        ("FACT A IN A", "back to itself"),
        ("FACT A XML\nFACT B CLASS EXTENDS A", "must be alike"),
        ("FACT A\n  N: text\nFACT B\n  N: date\nFACT C EXTENDS A, B", "another base"),
        ("FACT A SELECTIVITY 101%", "0% to 100%"),
        ('FACT A XML AT "/a["', "not a valid XPath"),
        ('FACT A XML\n  B: text AT "b[c/po:d]"', "prefix po is not declared"),
        ("FACT A XML\n  B: text AT \"b[document('x')]\"", "no function document"),
        ('FACT A\n  B: text AT "a..b"', "JSON path"),
        ('FACT A CLASS\n  B: text AT "x.__class__"', "two underscores"),
        ("CONST A = B\nCONST B = A", "back to itself"),
        ("VALUE A: integer\nCONST B = A", "not fixed"),
        ("CONST A = 1 / 0", "no value"),
        ("ACTION Update(text)", "word of the language"),
        ("VALUE true: text", "word of the language"),
        ("LIMIT 1 FIRINGS\nLIMIT 2 FIRINGS", "only one LIMIT"),
        ("hello", "Expected a declaration"),
        ("RULE Large IF true THEN Halt", "in double quotes"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_the_message_names_the_cause(text, words):
    (problem,) = problems(text)
    assert words in problem.message


def test_every_mistake_is_reported_in_the_order_of_the_text():
    text = rule("Order.A AND Order.B", "Order.C = 1\nOrder.D = 1") + 'RULE "s" IF THEN Halt\nVALUE V: txt'
    assert list(map(marked, problems(text))) == ["A", "B", "C", "D", "THEN", "txt"]


@pytest.mark.parametrize("declaration", ["FACT A\n  N integer", "FACT A\n  N: intger", "FACT A EXTENDS Lost"])
def test_a_mistake_in_a_declaration_is_not_repeated_at_each_use(declaration):
    assert len(problems(f'{declaration}\nRULE "r" IF A.N > 1 THEN A.N = 2')) == 1


def test_problems_are_told_apart_by_declaration():
    found = diagnose(parse('VALUE A: text\nRULE "r" IF B THEN Halt\nRULE "s" IF true THEN Halt').declarations)
    assert list(map(len, found)) == [0, 1, 0]


@pytest.mark.parametrize(
    "text",
    [
        rule("(" * 5000 + "true" + ")" * 5000),
        rule("NOT " * 51 + "true"),
        rule("-" * 5000 + "1 = 1"),
        rule("[" * 5000),
        rule("Abs(" * 5000),
        rule("EXISTS(Claim WHERE " * 5000),
        rule("(" * 30 + "Out" + " * 2 + 1)" * 30 + " = 1"),
    ],
    ids=range(7),
)
def test_nesting_past_the_limit_is_refused(text):
    assert "50 levels" in problems(text)[0].message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rule(heading="FOR " + ", ".join(f"a{n}: Claim" for n in range(17))), "16 facts"),
        (rule(f"{'9' * 5000} > 1"), "100 digits"),
        (rule(heading=f"PRIORITY {'9' * 19}"), "18 digits"),
        (f'CONST A = "{"a" * 2_000_000}"', "2,000,000 characters"),
        ("FACT T0\n" + "".join(f"FACT T{n + 1} EXTENDS T{n}\n" for n in range(2000)), "50 deep"),
        ('CONST C0 = "ab"\n' + "".join(f"CONST C{n + 1} = C{n} + C{n}\n" for n in range(2000)), "too large"),
    ],
    ids=range(6),
)
def test_other_limits_are_stated(text, words):
    assert words in problems(text)[0].message
