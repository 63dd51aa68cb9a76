"""Whatever reaches one of our own parsers is read or refused, and never raises anything else."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO

import pytest

from composer.explorer.samples.proposal import propose
from composer.explorer.samples.reading import read_samples
from engine.analysis.needs import Needs
from engine.batch.rows import read_sheet
from engine.brl.exporting import export_brl
from engine.brl.importing import import_brl, read_brl
from engine.facts.convert import Unfit, converter, plain
from engine.facts.files import dump_json, read_pasted
from engine.language.parser import parse
from engine.language.printer import print_ruleset
from engine.language.sharing import link
from engine.language.shelf import Shelf
from engine.language.types import Scalar
from engine.language.vocabulary import Vocabulary
from engine.language.words import KEYWORDS, TYPE_WORDS
from engine.lints.review import review
from engine.tracing.events import Level
from engine.tracing.packing import pack, unpack_trace
from engine.tracing.recording import record
from engine.values.builtins import BUILTINS
from rulewright import Limits, Ruleset
from tests.browsing import EXAMPLES
from tests.limits.mutating import ODD_VALUES, chances, mutated_text, mutated_xml, refusable
from tests.vocabularies.words import APPLICANT, RULES, WORDS, numbered

LANGUAGE = (*sorted(KEYWORDS), *TYPE_WORDS, *BUILTINS, *"+-*/<>=()[],;:.?|", "..", "<=", "!=")
CLOCK = datetime(2026, 3, 16, tzinfo=UTC)

ORDER = (EXAMPLES / "order/order.rules").read_text(), (EXAMPLES / "order/two-orders.json").read_text()
CLAIM = (
    """CONST Young = BETWEEN 18 AND 25
VALUE Note: text DEFAULT "none"
FACT Claim
  Age: integer
  Amount: decimal
  Country: text
  Made: date
  Seen: datetime DEFAULT "2026-03-16T09:30+01:00"
  Fee: decimal
FACT Zone
  Code: text
  Rate: decimal
  Since: date
DATA Zone
  | Code | Rate | Since      |
  | DE   | 15%  | 2020-01-01 |
  | "F"  | 0.5  | 2021-12-31 |
TABLE "Fees" FIRST
  | IF Claim.Age | IF Claim.Amount | IF Claim.Country | IF Claim.Made | THEN Claim.Fee |
  | [18..25)     | < 100.5         | DE, FR           | > 2020-01-01  | 4.90           |
  | >= 26        | [100..200]      | -                | any           | = Claim.Age    |
  | -            | -               | -                | -             | 0              |
RULE "Zone" IF Zone.Code = Claim.Country AND Claim.Age IN Young AND Claim.Amount MOD 7 / Zone.Rate > 1.5
THEN Note = Text(Power(Claim.Amount, 2), 2) + Substring(Zone.Code, 1, 1) + AddMonths(Zone.Since, 3)
RULE "Late" IF HoursBetween(Claim.Seen, "2026-04-01T00:00Z") > 2 AND Claim.Country MATCHES "^D"
THEN Claim.Seen = AddDays(Claim.Seen, 1); Claim.Fee = Round(AVG(Zone.Rate FOR Zone), 1)
""",
    '{"Claim": {"Age": 20, "Amount": 99.5, "Country": "DE", "Made": "2026-01-31"}}',
)
INVOICE = (
    """NAMESPACE i = "urn:invoice"
FACT Invoice XML AT "/i:Invoice"
  Total: decimal AT "i:Sums/i:Total" DEFAULT 0
  Lines: integer AT "count(i:Line)"
  Due: date AT "@due"
  Notes: list of text AT "i:Note"
FACT Line IN Invoice AT "i:Line"
  Price: decimal AT "@price"
  Quantity: integer
RULE "Add" PRIORITY 2 IF Line.Quantity > 0 THEN Invoice.Total = Invoice.Total + Line.Price * Line.Quantity
RULE "Few" IF Invoice.Lines < 3 AND Invoice.Due > "2026-01-01" THEN Invoice.Due = "2026-12-31"
""",
    """<Invoice xmlns="urn:invoice" due="2026-03-16"><Note>a</Note>
<Line price="2.50"><Quantity>2</Quantity></Line><Line price="1"><Quantity>5</Quantity></Line></Invoice>""",
)
SCHEMA = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" elementFormDefault="qualified">
<xs:simpleType name="Code"><xs:restriction base="xs:string"><xs:enumeration value="a"/></xs:restriction>
</xs:simpleType>
<xs:complexType name="Line"><xs:sequence><xs:element name="Price" type="xs:decimal" default="1"/>
<xs:element name="Part" type="Line" minOccurs="0" maxOccurs="unbounded"/></xs:sequence>
<xs:attribute name="code" type="Code" use="required"/></xs:complexType>
<xs:element name="Order"><xs:complexType><xs:choice><xs:element name="Line" type="Line" maxOccurs="9"/>
<xs:element ref="Order"/><xs:element name="Due" type="xs:date"/></xs:choice></xs:complexType></xs:element>
</xs:schema>"""
SAMPLES = {"order": ORDER, "claim": CLAIM, "invoice": INVOICE}


def use(text, facts, vocabularies=()):
    model = link(parse(text), Shelf(vocabularies))
    printed = print_ruleset(parse(text))
    assert print_ruleset(parse(printed)) == printed
    review(model.declarations)
    ruleset = Ruleset.parse(text, vocabularies=vocabularies)
    export_brl(model, "Fuzzed")
    run(ruleset, facts)


def run(ruleset, facts):
    inputs = read_pasted(facts)
    recorded = record(ruleset, inputs, Level.EVERYTHING, CLOCK, limits=Limits(seconds=1))
    unpack_trace(pack(recorded.recorder.trace()))
    if recorded.result:
        dump_json(ruleset.run(*inputs, now=CLOCK).as_dict())


@pytest.mark.parametrize("sample", SAMPLES)
def test_rule_text_and_tables(sample):
    good, facts = SAMPLES[sample]
    assert Ruleset.parse(good).run(*read_pasted(facts)).fired
    for chance in chances(100):
        with refusable(text := mutated_text(good, chance, LANGUAGE)):
            use(text, facts)


def test_vocabularies():
    for chance in chances(100):
        with refusable(words := mutated_text(numbered(WORDS, 1), chance, LANGUAGE)):
            use(RULES, json.dumps(APPLICANT), [words])


@pytest.mark.parametrize("sample", SAMPLES)
def test_facts(sample):
    rules, good = SAMPLES[sample]
    ruleset = Ruleset.parse(rules)
    for chance in chances(100):
        mutate = mutated_xml if good[0] == "<" and chance.random() < 0.7 else mutated_text
        with refusable(facts := mutate(good, chance)):
            run(ruleset, facts)


@pytest.mark.parametrize("rules", [INVOICE[0], numbered(WORDS, 1)], ids=["ruleset", "vocabulary"])
def test_brl(rules):
    good = export_brl(parse(rules), "Fuzzed").xml
    for chance in chances(100):
        with refusable(xml := mutated_xml(good, chance)):
            for imported in import_brl(read_brl(xml)):
                review(parse(imported.text).declarations)


@pytest.mark.parametrize("good", [SCHEMA, INVOICE[1], ORDER[1]], ids=["xsd", "xml", "json"])
def test_samples_for_proposing_types(good):
    for chance in chances(40):
        with refusable(sample := (mutated_xml if good[0] == "<" else mutated_text)(good, chance)):
            propose(read_samples(read_pasted(sample)), Vocabulary(()))


def test_csv():
    good = 'Claims\n\nAge;Amount;Country;Made\n20;"1.234,5";DE;31.01.2026\n30;2;"F;R";2026-01-02\n'
    ruleset = Ruleset.parse(CLAIM[0])
    needs = Needs(ruleset.program)
    for chance in chances(200):
        with refusable(text := mutated_text(good, chance, ',\t|"\0')):
            ruleset.run(*read_sheet(needs, BytesIO(text.encode()), "claims.csv", None))


@pytest.mark.parametrize("kind", [Scalar.INTEGER, Scalar.DECIMAL, Scalar.DATE, Scalar.DATETIME], ids=str)
def test_a_number_or_date_that_is_read_can_be_written_and_read_again(kind):
    spellings = (
        "-1.234,50",
        "1,234,567",
        "1.2e3",
        "31 Jan 2026",
        "1/31/2026 9:30 pm",
        "2026-01-31T09:30:00.5+01:00",
    )
    convert, read = converter(kind), 0
    for chance in chances(1000):
        text = mutated_text(chance.choice(spellings), chance, [*filter(None, ODD_VALUES), "24", "60", "Z"])
        with refusable(text), suppress(Unfit):
            value = convert(text)
            read += 1
            written = read_pasted(dump_json({"value": plain(value)}))[0]["value"]
            assert convert(written) == value
    assert read
