import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.flows.data import decode, encode
from engine.flows.expression_parser import VARIABLES, Mistake, parse_expression
from engine.flows.expressions import Scope
from engine.flows.functions import FUNCTIONS, Unfit

DATA = decode('{"n": 2, "price": 19.990, "tags": ["a", "b"], "my-key": {"名": null}, "a b": 1}')
STORE = {"one": b"1", "two": b"[2]", "big": encode("x" * 200_000)}


def evaluate(text, scope=None):
    return parse_expression(text, VARIABLES)[0].value_in(scope or Scope(lambda name: DATA, STORE))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$Input.price", "19.990"),
        ("-$Input.price", "-19.990"),
        ("$Input.my-key.名", "null"),
        ("$Input['a b']", "1"),
        ("$Input.tags[$Global.one]", '"b"'),
        ("1 == 1.0 && 1 != true && [1, {a: 2}] == [1.0, {'a': 2}]", "true"),
        ("true || $Input.missing", "true"),
        ("false && $Input.missing || !false", "true"),
        ("'b' in $Input.tags && 'n' in $Input && 'ell' in 'hello' && !(true in [1])", "true"),
        ("'a' < 'b' && -1 <= 0", "true"),
        (r'"tab\t\u00e9\d" == `tab	é\d`', "true"),
        (r"'it\'s'", '"it\'s"'),
        ("arrayContains(['Tom', 10], 10)", "true"),
        ("arrayUnique([1, true, 1.0, [1], [1]])", "[1,true,[1]]"),
        ("toArray()", "[]"),
        ("length('云云')", "2"),
        ("toArray(get($Input, 'n'), get($Input, 'x'), get($Input.tags, 5, 'none'))", '[2,null,"none"]'),
        ("format('{} costs {}{}', 'tea', $Input.price, [true])", '"tea costs 19.990[true]"'),
        ("split('a,b,', ',')", '["a","b",""]'),
        ("regexMatchString('^p[a-z]+ch$', 'peach')", "true"),
        ("toArray(toBase64('云'), fromBase64('5LqR'))", '["5LqR","云"]'),
        ("""stringToJson(' {"a": [0.10]} ').a""", "[0.10]"),
        ("""toArray(stringToJson('"a]"'), stringToJson('7'))""", '["a]",7]'),
        ("jsonToString({a: 'é'})", '"{\\"a\\":\\"é\\"}"'),
        ("jsonMerge({a: {x: 1}, b: 1}, {a: {y: 2}})", '{"a":{"y":2},"b":1}'),
        ("toArray(mapKeys({b: 1, a: 2}), mapValues({b: 1, a: 2}))", '[["b","a"],[1,2]]'),
        ("hash('abc', 'MD5')", '"900150983cd24fb0d6963f7d28e17f72"'),
        ("hash('abc', 'SHA-1')", '"a9993e364706816aba3e25717850c26c9cd0d89d"'),
        ("toArray(length(hash('', 'SHA-256')), length(hash('', 'SHA-512')))", "[64,128]"),
        ("intAdd(2.0, -5)", "-3"),
        ("randomInt(4, 4)", "4"),
        ("length(uuid()) == 36 && uuid() != uuid()", "true"),
    ],
)
def test_value(text, expected):
    assert encode(evaluate(text)).decode() == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("$Input.tag[0]", '$Input.tag[0] leads nowhere: there is no key "tag". Did you mean tags?'),
        ("$Global.twoo", "Did you mean two?"),
        ("$Input.tags[2]", "no [2] in an array of 2"),
        ("$Input.n.x", 'a number has no "x"'),
        ("1 < '2'", "cannot compare a number with a string"),
        ("1 && true", "true or false is needed"),
        ("intAdd(1.5, 1)", "argument 1 of intAdd is a number, not an integer"),
        ("intAdd(true, 1)", "a boolean"),
        ("format('{} {}', 1)", "2 {} for 1"),
        ("regexMatchString('(', '')", "pattern is wrong"),
        ("stringToJson('1], [2')", "exactly one"),
        ("stringToJson('1e999999999')", "digits"),
        ("fromBase64('é')", "Base64"),
        (f"toArray({', '.join(['$Global.big'] * 1000)})", "128 MiB"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_evaluated_says_why(text, words):
    with pytest.raises(Unfit, match=re.escape(words)):
        evaluate(text)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("$Global.two[0]", ["two"]),
        ("'one' in $Global && !('none' in $Global)", ["one"]),
        ("get($Global, 'two')", ["two"]),
        ("false && $Global.one", []),
        ("mapKeys($Global)", ["one", "two", "big"]),
    ],
)
def test_only_the_globals_that_are_used_count_as_read(text, read):
    scope = Scope(lambda name: DATA, STORE)
    evaluate(text, scope)
    assert list(scope.read) == read


_PARTS = [
    *"()[]{},:!-.'\"`\\ ",
    "$Input",
    "$Global",
    ".n",
    ".tags",
    ".two",
    "0",
    "1.5",
    "'a'",
    "true",
    "null",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from([*_PARTS, "==", "<", " in ", "&&", *(f"{name}(" for name in FUNCTIONS)])))
def test_any_text_gives_json_or_an_explained_mistake(parts):
    text = "".join(parts)
    try:
        value = evaluate(text + ")" * (text.count("(") - text.count(")")))
    except (Mistake, Unfit) as mistake:
        assert str(mistake)
    else:
        assert decode(encode(value)) == value
