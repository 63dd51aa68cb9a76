"""A file as people save it gives the clean file's result, however it comes in."""

import json
import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from engine.brl.exporting import export_brl
from engine.language.parser import parse
from rulewright import InputError, Ruleset
from tests.serving import CHECKOUT, FROM_CHECKOUT, environment
from tracking.models import Run

RULES = """RULESET "Prüfung"
FACT Order
  Name: text OPTIONAL
  UnitPrice: decimal OPTIONAL
  Placed: date OPTIONAL
FACT Sale XML
  Name: text OPTIONAL
  UnitPrice: decimal OPTIONAL
  Placed: date OPTIONAL
RULE "Größe" IF Order.Name = "Müller" AND Order.UnitPrice = 1234.5 AND Order.Placed = "2026-03-16" THEN Halt
RULE "Größe " IF Sale.Name = "Müller" AND Sale.UnitPrice = 1234.5 AND Sale.Placed = "2026-03-16" THEN Halt
"""
JSON = '{"Order":\n {"Name": "Müller", "UnitPrice": 1234.5, "Placed": "2026-03-16"}}\n'
XML = "<Sale>\n<Name>Müller</Name><UnitPrice>1234.5</UnitPrice><Placed>2026-03-16</Placed></Sale>\n"
CSV = "Name,UnitPrice,Placed\nMüller,1234.5,2026-03-16\n"


def declaring(encoding, xml=XML):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{xml}'.encode(encoding)


def saved(text):
    return {
        "bom": text.encode("utf-8-sig"),
        "crlf": text.replace("\n", "\r\n").encode(),
        "cr": text.replace("\n", "\r").encode(),
        "utf-16": text.encode("utf-16"),
        "blank lines": f"\n{text}\n \n".encode(),
    }


def each_of(files):
    return pytest.mark.parametrize("content", files.values(), ids=list(files))


RULE_FILES = saved(RULES)
FACT_FILES = {
    **{f"json {how}": content for how, content in saved(JSON).items()},
    **{f"xml {how}": content for how, content in saved(XML).items()},
    **{f"xml in {encoding}": declaring(encoding) for encoding in ("utf-16", "iso-8859-1", "windows-1252")},
    "json keys": '{"order ": {" NAME": "Müller", "Unit Price": 1234.5, "placed": "2026-03-16"}}'.encode(),
    "json texts": JSON.replace("1234.5", '"1.234,50"').replace("2026-03-16", "16 Mar 2026").encode(),
    "xml case": XML.replace("Sale", "SALE").replace("UnitPrice", "unitprice").encode(),
    "xml spaces": XML.replace("1234.5", "\n  1,234.50\n").replace("2026-03-16", " 16.03.2026 ").encode(),
}
SHEETS = saved(CSV) | {
    "semicolons": "Orders\n\n name ;UNIT PRICE;placed\n;;\nMüller;1.234,50;16.03.2026\n".encode("utf-8-sig")
}


@each_of(RULE_FILES)
def test_rules_in_the_library_and_on_the_command_line(content, rulewright, tmp_path):
    status, output, _ = rulewright("run", "r", "f", r=content, f=JSON)
    assert (status, json.loads(output)["fired"]) == (0, ["Größe"])
    assert Ruleset.load(tmp_path / "r").run(json.loads(JSON)).fired == ["Größe"]


@each_of(RULE_FILES)
def test_uploaded_rules(content, signed_in, api):
    signed_in.post("/new/", {"name": "Test", "file": SimpleUploadedFile("a.rules", content)})
    assert api.post("/api/rulesets/test/publish/").status_code < 300
    assert api.post("/api/rulesets/test/runs/", json.loads(JSON)).json()["fired"] == ["Größe"]


@each_of(FACT_FILES)
def test_facts_on_the_command_line(content, rulewright):
    _, output, errors = rulewright("run", "r", "f", r=RULES, f=content)
    assert (errors, json.loads(output)["halted"]) == ("", True)


@each_of(FACT_FILES)
def test_facts_in_requests_and_uploads(content, api, signed_in, make_ruleset):
    make_ruleset(RULES)
    api.post("/api/rulesets/test/publish/")
    address = "/api/rulesets/test/runs/"
    assert api.generic("POST", address, content).json()["halted"]
    assert api.post(address, {"facts": SimpleUploadedFile("f", content)}, format="multipart").json()["halted"]
    upload = {"run": "draft", "mode": "upload", "upload": SimpleUploadedFile("f", content)}
    assert "Größe" in signed_in.post("/rulesets/test/try/panel/", upload).text
    assert Run.objects.exclude(outcome="failed").count() == 3
    proposed = signed_in.post("/rulesets/test/facts/sample/", {"uploads": SimpleUploadedFile("f", content)})
    assert proposed.status_code == 200


@each_of(SHEETS)
def test_rows_on_the_command_line(content, rulewright):
    _, output, errors = rulewright("run", "r", "Order=f.csv", r=RULES, **{"f.csv": content})
    assert (errors, json.loads(output)["halted"]) == ("", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_brl_in_its_own_encoding(encoding, rulewright, api):
    rules = 'RULESET "Prüfung"\nFACT Sale XML\n  Name: text\nRULE "Größe" IF Sale.Name = "Müller" THEN Halt'
    xml = export_brl(parse(rules), "Test").xml.partition("?>")[2].replace("\n", "\r\n")
    _, output, _ = rulewright("run", "r", "f", r=declaring(encoding, xml), f=XML)
    assert json.loads(output)["fired"] == ["Größe"]
    assert "Prüfung" in api.generic("POST", "/api/imports/", declaring(encoding, xml), "application/xml").text


def test_rules_in_another_encoding_are_refused_by_the_library_with_their_place(tmp_path):
    (tmp_path / "a.rules").write_bytes(RULES.encode("cp1252"))
    with pytest.raises(InputError, match="line 1: this is not UTF-8"):
        Ruleset.load(tmp_path / "a.rules")
    (tmp_path / "a.rules").write_text('USE "Words"')
    (tmp_path / "words.vocabulary").write_bytes('VOCABULARY "Words"\n# café'.encode("cp1252"))
    with pytest.raises(InputError, match=r"words\.vocabulary: line 2: this is not UTF-8"):
        Ruleset.load(tmp_path / "a.rules")


@pytest.mark.parametrize(
    "arguments",
    [("run", "r", "f", "--trace", "--why-not", "Other"), ("check", "r"), ("check", "--json", "r")],
)
def test_a_terminal_that_only_knows_ascii_gets_no_traceback(arguments, tmp_path):
    (tmp_path / "r").write_bytes(
        f'{RULES}CONST Übrig = 1\nRULE "Other" IF Order.Name = "é" THEN Halt'.encode()
    )
    (tmp_path / "f").write_bytes(JSON.encode())
    variables = environment(tmp_path, PYTHONIOENCODING="ascii", PYTHONPATH=str(CHECKOUT))
    done = subprocess.run([*FROM_CHECKOUT, *arguments], cwd=tmp_path, env=variables, capture_output=True)
    assert done.returncode == 0, done.stderr
