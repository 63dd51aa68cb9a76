from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from lxml import etree

from engine.errors import InputError
from engine.facts import xml_threads
from engine.facts.convert import Unfit
from engine.facts.xml import XmlMember, XmlSelector, copy_document, document_text, parse_document, place
from engine.language.types import FactType, Kind, ListOf, Member, Scalar

INTEGER, DECIMAL, TEXT, BOOLEAN, *_ = Scalar
NAMESPACES = {"p": "urn:p"}
XSI = 'xmlns:i="http://www.w3.org/2001/XMLSchema-instance"'


def member(type, path):
    return XmlMember(Member("Total", type, path), NAMESPACES)


def selector(path, nested=False):
    fact_type = FactType("Item", Kind.XML)
    fact_type.path = path
    fact_type.parent = FactType("Order", Kind.XML) if nested else None
    return XmlSelector(fact_type, NAMESPACES)


def root(text):
    return parse_document(text).getroot()


@pytest.mark.parametrize(
    ("document", "type", "path", "expected"),
    [
        ("<a><Total> 1.50 </Total></a>", DECIMAL, None, Decimal("1.50")),
        ('<a xmlns="urn:x"><TOTAL>1</TOTAL></a>', INTEGER, None, 1),
        ("<a><total>2</total><Total>1</Total></a>", INTEGER, None, 1),
        ("<a><Total>1<!-- c -->2<![CDATA[3]]></Total></a>", INTEGER, None, 123),
        ("<a><Total/></a>", INTEGER, None, None),
        ("<a><Total/></a>", TEXT, None, ""),
        (f'<a {XSI}><Total i:nil="true"/></a>', TEXT, None, None),
        ("<a/>", TEXT, None, None),
        ('<a xmlns:o="urn:p"><o:b o:c="1" c="2"/></a>', INTEGER, "p:b/@p:c", 1),
        ('<a xmlns:o="urn:p"><o:b>1</o:b></a>', INTEGER, "b", None),
        ('<a xmlns="urn:p"><b>1</b></a>', INTEGER, "*[local-name()='b' and namespace-uri()='urn:p']", 1),
        ('<a><b k="x/y">1</b><b>2</b></a>', INTEGER, "b[@k='x/y']", 1),
        ("<a><c><b>1</b></c></a>", INTEGER, ".//b", 1),
        ("<a><b>0.1</b><b>0.2</b></a>", DECIMAL, "sum(b)", Decimal("0.3")),
        ("<a><b/></a>", TEXT, "count(b)", "1"),
        ("<a/>", DECIMAL, "number(b)", None),
        ("<a/>", BOOLEAN, "boolean(b)", False),
        ("<a><b>1</b><b/><b>2</b></a>", ListOf(INTEGER), "b", (1, 2)),
        ("<a><Tags/></a>", ListOf(TEXT), "Tags/Tag", ()),
        ("<a/>", ListOf(TEXT), "Tags/Tag", None),
    ],
)
def test_a_member_is_read_from_its_path(document, type, path, expected):
    assert repr(member(type, path).read(root(document))) == repr(expected)


@pytest.mark.parametrize(
    ("document", "type", "path", "words"),
    [
        ("<a><Total>1</Total><Total>2</Total></a>", INTEGER, None, "2 times"),
        ("<a><Total><b>1</b><b>2</b></Total></a>", ListOf(INTEGER), None, "holds other elements"),
        ("<a><Total>lots</Total></a>", INTEGER, None, "lots"),
        ("<a/>", TEXT, "document('other.xml')", "unregistered function"),
        ("<a/>", TEXT, "q:b", "prefix"),
        ("<a/>", TEXT, "b[", "not a valid XPath"),
    ],
)
def test_what_cannot_be_read_says_why(document, type, path, words):
    with pytest.raises(Unfit, match=words):
        member(type, path).read(root(document))


def test_a_member_never_takes_the_element_of_one_that_differs_in_case():
    assert XmlMember(Member("Id", TEXT), {}, declared={"Id", "ID"}).read(root("<a><ID>1</ID></a>")) is None


@pytest.mark.parametrize(
    ("before", "type", "path", "value", "after"),
    [
        (
            "<a><total>1<!--c-->2</total></a>",
            DECIMAL,
            None,
            Decimal("1E+2"),
            "<a><total>100<!--c--></total></a>",
        ),
        ("<a>\n  <b/>\n</a>", BOOLEAN, None, True, "<a>\n  <b/>\n  <Total>true</Total>\n</a>"),
        ('<a xmlns="urn:x"/>', TEXT, None, "<&", '<a xmlns="urn:x"><Total>&lt;&amp;</Total></a>'),
        ('<a xmlns="urn:x"/>', INTEGER, "b", 1, '<a xmlns="urn:x"><b xmlns="">1</b></a>'),
        ('<o:a xmlns:o="urn:p"/>', INTEGER, "p:b/@c", 1, '<o:a xmlns:o="urn:p"><o:b c="1"/></o:a>'),
        ("<a/>", INTEGER, "p:b", 1, '<a><p:b xmlns:p="urn:p">1</p:b></a>'),
        ("<a/>", INTEGER, "/a/b", 1, "<a><b>1</b></a>"),
        ("<a><b/></a>", INTEGER, "b/text()", 1, "<a><b>1</b></a>"),
        ("<a><b/><b/></a>", INTEGER, "b[2]/c", 1, "<a><b/><b><c>1</c></b></a>"),
        ('<a><b c="0"/></a>', INTEGER, "//@c", 1, '<a><b c="1"/></a>'),
        (f'<a {XSI}><b i:nil="true"/></a>', INTEGER, "b", 1, f"<a {XSI}><b>1</b></a>"),
        ("<a><b>1</b></a>", INTEGER, "b", None, "<a><b/></a>"),
        ("<a>x<b>1</b>y</a>", TEXT, "b", None, "<a>xy</a>"),
        ('<a b="1"/>', INTEGER, "@b", None, "<a/>"),
        ("<a/>", INTEGER, "b", None, "<a/>"),
        ("<a><b>1</b><c/></a>", ListOf(INTEGER), "b", (1, 2), "<a><b>1</b><b>2</b><c/></a>"),
        ("<a><b>1</b><b>2</b></a>", ListOf(INTEGER), "b", (3,), "<a><b>3</b></a>"),
        ("<a/>", ListOf(INTEGER), "b/@n", (1, 2), '<a><b n="1"/><b n="2"/></a>'),
    ],
)
def test_assigning_changes_only_its_own_place(before, type, path, value, after):
    tree = parse_document(before)
    member(type, path).write(tree.getroot(), value)
    assert document_text(tree) == after
    assert member(type, path).read(root(after)) == value


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("count(b)", "1", "computes"),
        ("c[@k='1']", "1", "what to create"),
        ("b", "1", "destroy"),
        ("c", "\x00", r"U\+0000"),
    ],
)
def test_an_assignment_that_cannot_be_made_changes_nothing(path, value, words):
    tree = parse_document("<a><b><c/></b></a>")
    with pytest.raises(Unfit, match=words):
        member(TEXT, path).write(tree.getroot(), value)
    assert document_text(tree) == "<a><b><c/></b></a>"


@pytest.mark.parametrize(
    ("path", "nested", "places"),
    [
        (None, False, []),
        (None, True, ["/Order/item"]),
        ("/Order", False, ["/Order"]),
        ("Order/All/Item", False, ["/Order/All/Item[1]", "/Order/All/Item[2]"]),
        ("All/Item[2]", False, ["/Order/All/Item[2]"]),
        ("All/Item", True, ["/Order/All/Item[1]", "/Order/All/Item[2]"]),
        ("//Item[1]", False, ["/Order/All/Item[1]"]),
    ],
)
def test_a_type_selects_one_fact_for_each_element(path, nested, places):
    order = root("<Order><item/><All><Item/><Item/></All></Order>")
    assert [place(element) for element in selector(path, nested).select(order)] == places


def test_a_type_cannot_select_attributes():
    with pytest.raises(Unfit, match="must select elements"):
        selector("@b", nested=True).select(root('<a b="1"/>'))


def test_a_new_nested_element_follows_its_like():
    order = root("<Order><All><Item>1</Item><End/></All></Order>")
    selector("All/Item", nested=True).create(order)
    assert document_text(order.getroottree()) == "<Order><All><Item>1</Item><Item/><End/></All></Order>"


@pytest.mark.parametrize(
    ("path", "text"), [(None, "<Item/>"), ("/p:All/p:Item", '<p:All xmlns:p="urn:p"><p:Item/></p:All>')]
)
def test_a_new_document_is_one_that_its_type_selects(path, text):
    element = selector(path).create(None)
    assert document_text(element.getroottree()) == text
    assert selector(path).select(element.getroottree().getroot()) == [element]


def test_a_searching_path_cannot_be_created():
    with pytest.raises(Unfit, match="where a new element goes"):
        selector("//Item").create(None)


def test_a_copy_keeps_the_declaration_comments_and_cdata():
    body = "<!--a--><?pi x?><a><![CDATA[é<]]></a><!--b-->"
    tree = parse_document(f'\n <?xml version="1.0" encoding="utf-16"?>{body}')
    for source in (tree, tree.getroot()):
        assert document_text(copy_document(source)) == f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'
    assert document_text(copy_document(root("<a><b/>tail</a>")[0])) == "<b/>"


def test_malformed_xml_is_refused_with_its_place():
    with pytest.raises(InputError, match=r"^line 2, column \d+: .*mismatch"):
        parse_document("<a>\n<b></a>")


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="more than 256 deep"):
        parse_document("<a>" * 5000 + "</a>" * 5000)


@pytest.mark.parametrize("doctype", ['[<!ENTITY e SYSTEM "{uri}">]', '[<!ENTITY e "x">]', 'SYSTEM "{uri}"'])
def test_entities_are_refused_and_no_file_is_read(tmp_path, doctype):
    file = tmp_path / "outside"
    file.write_text('<!ENTITY e "private">')
    with pytest.raises(InputError, match="entit") as refusal:
        parse_document(f"<!DOCTYPE a {doctype.format(uri=file.as_uri())}><a>&e;</a>")
    assert "private" not in str(refusal.value)


def test_one_document_leaves_no_mark_on_the_next():
    latin = '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'.encode("latin-1")
    with_defaults = b'<!DOCTYPE a [<!ATTLIST a xmlns CDATA "urn:x">]><a/>'
    for _ in range(2):
        with pytest.raises(InputError, match=r"line 1, .* mismatch"):
            parse_document(b"<a></b>")
        with pytest.raises(InputError, match=r"line 2, .* redefined"):
            parse_document(b"\n<a b='' b=''/>")
        for earlier in (latin, "<a/>".encode("utf-16"), with_defaults):
            parse_document(earlier)
            assert document_text(parse_document("<a>é</a>".encode())) == "<a>é</a>"


@pytest.mark.parametrize("ending", ["</a>", "</broken>"])
def test_a_thread_does_not_keep_the_names_of_every_document_that_it_reads(monkeypatch, ending):
    monkeypatch.setattr(xml_threads, "MOST_BYTES", 5000)

    def names_kept():
        for turn in range(50):
            text = "<a>" + "".join(f"<n{turn}x{number}/>" for number in range(100)) + ending
            if ending == "</a>":
                assert document_text(copy_document(parse_document(text))) == text
            else:
                with pytest.raises(InputError, match="mismatch"):
                    parse_document(text)
        return etree.memory_debugger.dict_size()

    inherited = etree.memory_debugger.dict_size()
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(names_kept).result() < inherited + 1000
