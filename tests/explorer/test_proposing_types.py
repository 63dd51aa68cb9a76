import json
import os
from random import Random
from textwrap import dedent

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from composer.explorer.samples import proposal
from composer.services import drafts
from engine.errors import InputError
from engine.facts.files import read_pasted
from engine.ruleset import Ruleset

SCHEMA = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {}>{}</xs:schema>'


@pytest.fixture
def declare(signed_in, make_ruleset):
    """Gives samples, accepts the proposal with any changes, and returns the draft's text and the notes."""

    def declare(text="", files=(), type_name="", before="", changes=None):
        ruleset = make_ruleset(before)
        url = f"/rulesets/{ruleset.slug}/facts/sample/"
        uploads = [SimpleUploadedFile("sample", content.encode()) for content in files]
        form = signed_in.post(url, {"text": text, "uploads": uploads, "type_name": type_name}).context["form"]
        if form.errors:
            return None, [error for errors in form.errors.values() for error in errors]
        fields = {name: field.initial for name, field in form.fields.items()} | (changes or {})
        answer = signed_in.post(url, {"proposal": form.encoded, **fields})
        assert answer.status_code == 302, answer.context["form"].errors
        return drafts.text_of(ruleset), form.proposal.notes

    return declare


def lines(text):
    return [line for line in dedent(text).splitlines() if line]


def test_json_gives_types_values_paths_lists_and_nested_facts(declare):
    text, notes = declare("""{"Rate": 0.2, "Order": [
        {"Id": 1, "Total": 10, "Placed": "2026-03-16", "ship": {"post-code": "01234"}, "Tags": ["a"],
         "lines": [{"Quantity": 2, "Gift": true}, {"Quantity": 3}]},
        {"Id": 2, "Total": 9.5, "Placed": "2026-03-16T10:00:00Z",
         "ship": {"post-code": "x"}, "Note": null}]}""")
    assert notes == []
    assert lines(text) == lines("""
        VALUE Rate: decimal
        FACT Order
          Id: integer
          Total: decimal
          Placed: datetime
          ShipPostCode: text AT "ship.post-code"
          Tags: list of text OPTIONAL
          Note: text OPTIONAL
        FACT Line IN Order AT "lines"
          Quantity: integer
          Gift: boolean OPTIONAL""")


@pytest.mark.parametrize("sample", ['{"unit price": 2.5, "1st": "a"}', '[{"unit price": 2.5, "1st": "a"}]'])
def test_bare_json_records_take_the_given_type_name(declare, sample):
    assert lines(declare(sample, type_name="Item")[0]) == [
        "FACT Item",
        '  unitPrice: decimal AT "unit price"',
        '  _1st: text AT "1st"',
    ]


def test_xml_gives_namespaces_attributes_and_repeating_elements_that_rules_can_read(declare):
    sample = """<o:Order xmlns:o="urn:po" xmlns="urn:example:parts" status="New"><o:Zip>10115</o:Zip>
        <o:Items><Item sku="007"><Price currency="EUR">2.5</Price></Item></o:Items>
        <o:Tags><o:Tag>a</o:Tag><o:Tag>b</o:Tag></o:Tags></o:Order>"""
    text, _ = declare(sample)
    assert lines(text) == lines("""
        NAMESPACE o = "urn:po"
        NAMESPACE parts = "urn:example:parts"
        FACT Order XML AT "/o:Order"
          status: text AT "@status"
          Zip: text AT "o:Zip"
          Tags: list of text AT "o:Tags/o:Tag" OPTIONAL
        FACT Item IN Order AT "o:Items/parts:Item"
          sku: text AT "@sku"
          Price: decimal AT "parts:Price"
          PriceCurrency: text AT "parts:Price/@currency\"""")
    rule = 'VALUE Out: text\nRULE "r" IF Order.Tags CONTAINS "b"'
    rule += " THEN Out = Item.sku + Item.PriceCurrency + Item.Price"
    assert Ruleset.parse(text + rule).run(*read_pasted(sample)).values == {"Out": "007EUR2.5"}


def test_several_documents_show_what_is_optional_and_what_repeats(declare):
    text, _ = declare(
        files=["<A><X>1</X><Y>2</Y><N k='1'>5</N></A>", "<A><X>b</X><N k='2'>6</N><N k='3'>7</N></A>"]
    )
    assert lines(text) == lines("""
        FACT A XML
          X: text
          Y: decimal OPTIONAL
        FACT N IN A AT "N"
          Value: decimal AT "."
          k: decimal AT "@k\"""")


def test_a_schema_gives_its_own_types_through_references_extensions_and_imports(declare):
    main = SCHEMA.format(
        'xmlns:po="urn:po" xmlns:c="urn:c" targetNamespace="urn:po"',
        """<xs:import namespace="urn:c" schemaLocation="common.xsd"/>
        <xs:element name="Order"><xs:complexType><xs:complexContent><xs:extension base="c:Dated">
          <xs:sequence>
            <xs:choice><xs:element name="Paid" type="xs:boolean"/>
              <xs:element name="Owed" type="c:Money"/></xs:choice>
            <xs:element ref="po:Line" maxOccurs="unbounded"/>
          </xs:sequence>
        </xs:extension></xs:complexContent></xs:complexType></xs:element>
        <xs:element name="Line"><xs:complexType>
          <xs:sequence><xs:element name="Units" type="xs:unsignedShort"/></xs:sequence>
        </xs:complexType></xs:element>""",
    )
    common = SCHEMA.format(
        'targetNamespace="urn:c"',
        """<xs:simpleType name="Money"><xs:restriction base="xs:decimal"/></xs:simpleType>
        <xs:complexType name="Dated"><xs:attribute name="on" type="xs:date" use="required"/>
        </xs:complexType>""",
    )
    text, notes = declare(files=[main, common])
    assert notes == []
    assert lines(text) == lines("""
        NAMESPACE po = "urn:po"
        FACT Order XML AT "/po:Order"
          on: date AT "@on"
          Paid: boolean OPTIONAL
          Owed: decimal OPTIONAL
        FACT Line IN Order AT "po:Line"
          Units: integer""")


@pytest.mark.parametrize("way", ["include", 'import namespace="urn:other"'])
def test_a_schema_never_reads_the_file_that_it_names(declare, tmp_path, way):
    namespace = 'targetNamespace="urn:other"' * ("import" in way)
    (other := tmp_path / "other.xsd").write_text(SCHEMA.format(namespace, '<xs:element name="Secret"/>'))
    body = f"""<xs:{way} schemaLocation="{other.as_uri()}"/><xs:element name="A"><xs:complexType><xs:sequence>
        <xs:element name="B" type="Elsewhere"/></xs:sequence></xs:complexType></xs:element>"""
    text, notes = declare(SCHEMA.format("", body))
    assert lines(text) == ["FACT A XML", "  B: text"]
    assert "give them together" in notes[0]


def test_a_schema_that_holds_itself_ends_with_a_note(declare):
    body = """<xs:element name="Part" type="Part"/><xs:complexType name="Part"><xs:sequence>
        <xs:element name="Name" type="xs:string"/><xs:element ref="Part" minOccurs="0" maxOccurs="unbounded"/>
        </xs:sequence></xs:complexType>"""
    assert declare(SCHEMA.format("", body)) == (
        "FACT Part XML\n  Name: text\n",
        ["“Part: Part” is left out: it holds itself, without end."],
    )


def test_a_schema_with_a_billion_paths_is_cut_short(declare):
    types = "".join(
        f'<xs:complexType name="T{n}"><xs:sequence><xs:element name="v" type="xs:int"/>'
        f'<xs:element name="a" type="T{n + 1}"/><xs:element name="b" type="T{n + 1}"/>'
        "</xs:sequence></xs:complexType>"
        for n in range(30)
    )
    text, notes = declare(
        SCHEMA.format("", f'<xs:element name="A" type="T0"/>{types}<xs:complexType name="T30"/>')
    )
    assert len(lines(text)) == 1 + proposal.MAX_MEMBERS
    assert "Only the first 1,000 members are proposed." in notes


def test_a_second_sample_adds_only_what_is_new(declare):
    before = (
        'FACT Order\n  # Kept.\n  Land: text AT "ship.country"\n\nFACT Row IN Order AT "lines"\n  Sku: text\n'
    )
    sample = '{"Order": {"ship": {"country": "DE"}, "lines": [{"sku": "a", "Price": 1}]}}'
    assert declare(sample, before=before)[0] == before + "  Price: decimal\n"


def test_the_review_renames_retypes_and_leaves_out(declare):
    sample = "<Doc><Amt>1</Amt><Junk>x</Junk><Rows><Row><A>1</A></Row></Rows></Doc>"
    changes = {"0-name": "Invoice", "0-0-name": "Amount", "0-0-type": "integer", "0-1-wanted": False}
    assert lines(declare(sample, changes=changes)[0]) == [
        'FACT Invoice XML AT "/Doc"',
        '  Amount: integer AT "Amt"',
        'FACT Row IN Invoice AT "Rows/Row"',
        "  A: decimal",
    ]


def test_what_no_member_can_stand_for_is_named(declare):
    text, notes = declare(
        '{"if": 1, "A": {"grid": [[1]], "x": {"a.b": 1}, "": 2, "a.b": 3, "mixed": [1, {"k": 2}]}}'
    )
    assert lines(text) == ["FACT A", '  aB: decimal AT "a.b"']
    assert [note.partition(" is left out")[0] for note in notes] == [
        *("“if”", "“A: grid”", "“A: x.a.b”", "“A: ”", "“A: mixed”")
    ]


@pytest.mark.parametrize(
    ("sample", "words"),
    [
        ("", "Paste a sample"),
        ("{}", "nothing new"),
        ('[{"a": 1}]', "give a type name"),
        ('\n{"a": }', "Line 2, column 7"),
        ("<a><b></a>", "not well-formed"),
        ("a,b\n1,2", "JSON object"),
        (SCHEMA.format("", ""), "no top-level element"),
        (SCHEMA.format("", "<xs:element/><xs:nonsense/>"), "schema"),
    ],
)
def test_a_sample_that_gives_nothing_says_why(declare, sample, words):
    text, errors = declare(sample)
    assert text is None
    assert words in errors[0]


KEYS = ["a", "as", "Items", "Item", "id", "x-y", "x_y", "x.y", "IF", "Any", "Value", "größe", "名"]
TEXTS = ["", "1", "007", "2.50", "true", "2026-01-31", "2026-02-31", "2026-01-31T10:00:00", "a b", "1e999"]


def random_json(random, depth):
    if depth and (kind := random.random()) < 0.6:
        inner = [random_json(random, depth - 1) for _ in range(random.randint(0, 3))]
        return inner if kind < 0.25 else {random.choice([*KEYS, "1", " ", "$"]): value for value in inner}
    return random.choice([None, True, 1, 2.5, *TEXTS])


def random_xml(random, depth):
    tag = random.choice(["", "", "p:"]) + random.choice(KEYS)
    attributes = [f' {random.choice(KEYS)}="{random.choice(TEXTS)}"', ' xmlns="urn:a"', ' xml:lang="de"']
    inner = "".join(random_xml(random, depth - 1) for _ in range(random.randint(0, 4) if depth else 0))
    chosen = "".join(attribute for attribute in attributes if random.random() < 0.2)
    return f'<{tag} xmlns:p="urn:p"{chosen}>{inner or random.choice(TEXTS)}</{tag}>'


def test_whatever_is_proposed_accepts_its_own_sample(declare):
    random, accepted = Random(1), 0
    for number in range(int(os.environ.get("RULEWRIGHT_SEEDS", "40").split(":")[-1])):
        records = [{key: random_json(random, 3) for key in random.sample(KEYS, 4)} for _ in range(2)]
        sample = random_xml(random, 3) if number % 2 else json.dumps({"Thing": records})
        text, _ = declare(sample)
        try:
            accepted += not Ruleset.parse(text).run(*read_pasted(sample)).halted
        except InputError as error:
            pytest.fail(f"{error}\n{sample}\n{text}")
    assert accepted


def test_a_name_made_of_two_keys_does_not_stutter(declare):
    text, _ = declare(
        "<Bill><PartyName><Name>A</Name></PartyName><Price><PriceAmount>2.5</PriceAmount></Price>"
        "<Car><Group>14</Group></Car></Bill>"
    )
    assert lines(text)[1:] == [
        '  PartyName: text AT "PartyName/Name"',
        '  PriceAmount: decimal AT "Price/PriceAmount"',
        '  CarGroup: integer AT "Car/Group"',
    ]
