import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.facts import files
from engine.facts.files import dump_json, read_facts, read_pasted
from engine.facts.xml import document_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_and_xml_are_told_apart_in_any_unicode_encoding(encoding):
    assert read_facts('\r\n{"é": 0.10}\r\n'.encode(encoding), "f") == {"é": Decimal("0.10")}
    assert read_facts("<a>é</a>".encode(encoding), "f").getroot().text == "é"


def test_xml_follows_its_own_encoding_declaration():
    data = '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'.encode("latin-1")
    assert read_facts(data, "f").getroot().text == "é"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "it is empty"),
        ("\n[1]", "line 2, column 1: facts are a JSON object"),
        ('{"a": 1,\n "b" 2}', "line 2, column 6: this is not valid JSON"),
        ('{"a": {"b": 1},\n "b": 1, "\\u0061": 2}', 'line 2, column 10: the key "a" is there twice'),
        ('{"a": NaN}', "line 1, column 7: NaN is not a number that rules can compute with"),
        ('{"a": 1 // one\n}', "line 1, column 9: this is not valid JSON: it cannot hold comments"),
        ('{"a": 1e999999999}', "line 1, column 7"),
        ('{"a": 1e99999999999999999999999}', "line 1, column 7"),
        pytest.param('{"a": ' + "1" * 5000 + "}", "line 1, column 7", id="long"),
        ('{"a": "\\ud800"}', "line 1, column 7: this text holds half of a character"),
        ('{"\\udc00": 1}', "line 1, column 2: this text holds half of a character"),
        ('{"a": "\ud800"}', "line 1, column 7: this text holds half of a character"),
        ('{"a": 1} {}', "line 1, column 10: there is more"),
        (b'{\n"a": "\xe9"}', "line 2: this is not UTF-8"),
        pytest.param('{"a":' + "[" * 100 + "]" * 100 + "}", "line 1, column 105: lists and", id="deep"),
        pytest.param('{"a":' + "[" * 10**6, "line 1, column 105: lists and", id="deeper than the stack"),
        ("<a>\n<b></a>", "line 2, column 8: this is not well-formed XML"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_place(data, message):
    with pytest.raises(InputError) as refusal:
        read_facts(data, "facts.json")
    assert str(refusal.value).startswith(f"facts.json: {message}")


def test_what_stands_before_the_facts_is_quoted():
    with pytest.raises(InputError, match='this starts with "```json"'):
        read_facts('```json\n{"a": 1}\n```', "f")


def test_brackets_and_escapes_inside_texts_are_only_text():
    assert read_facts('{"a": "\\"' + "[" * 200 + '\\ud83d\\ude00"}', "f") == {"a": '"' + "[" * 200 + "😀"}


MARKS = st.text('"\\:[]{}é', max_size=3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(MARKS, MARKS | st.lists(MARKS, max_size=2)), max_size=4))
def test_a_repeated_key_is_found_whatever_the_texts_hold(pairs):
    text = '{"a": [{' + ", ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pairs) + "}]}"
    if len(dict(pairs)) == len(pairs):
        assert read_facts(text, "f") == {"a": [dict(pairs)]}
    else:
        with pytest.raises(InputError, match="is there twice"):
            read_facts(text, "f")


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="larger than 1 MB"):
        read_facts(b" " * (2**20 + 1), "f")


def test_a_box_holds_json_and_several_documents():
    first = '<!-- <x> --><a b=">"><a/><![CDATA[</a>]]></a><!-- end -->'
    found = read_pasted(f'{first}\n<?xml version="1.0"?><b/> {{"c": "<d>"}}\n<e/><!-- f --><f/>\n')
    assert found.pop(2) == {"c": "<d>"}
    assert [document_text(tree) for tree in found] == [
        first.replace('">"', '"&gt;"'),
        '<?xml version="1.0" encoding="UTF-8"?>\n<b/>',
        "<e/>",
        "<!-- f --><f/>",
    ]
    assert read_pasted(" \n") == []


@pytest.mark.parametrize("bad", ['<?xml version="1.0"?><b></c>', '{"a": }', "oops", "<b", "<!-- open"])
def test_an_error_in_a_box_counts_lines_from_its_top(bad):
    with pytest.raises(InputError, match=r"^line 3,"):
        read_pasted(f"<a/>\n\n{bad}")


def test_decimals_are_written_as_plain_numbers_with_all_digits():
    numbers = [Decimal("1E+3"), Decimal("12345678901234567890.120"), Decimal("1E-7"), 10**30]
    assert dump_json(numbers) == f"[1000,12345678901234567890.120,0.0000001,{10**30}]"
    assert dump_json({"é": Decimal("0.10")}, indent=2) == '{\n  "é": 0.10\n}'
