"""The forms of the pages, found by following links, sent with one odd value or file at a time."""

import re
from urllib.parse import urljoin, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from lxml import html

from tests.browsing import EXAMPLES
from tests.limits.bombs import ENTITY_BOMB, zip_bomb
from tests.limits.mutating import ODD_VALUES, chances
from tests.service.samples import APPLICATION, PROPERTY, SHIPPING

VALUES = (
    *ODD_VALUES,
    "\0",
    "a\r\nb",
    "x" * 100_000,
    "[" * 5000,
    "(" * 5000,
    "<a>" * 5000,
    '{"a": 1e999999999}',
)
FILES = (
    *(b"", b"\xff\xfe\x00", b"caf\xe9,b\n1,2", b"PK\x03\x04", b"\0" * 100, b"[" * 5000, b"<a>" * 5000),
    *(b'<?xml version="1.0" encoding="none"?><a/>', ENTITY_BOMB.encode(), zip_bomb()),
)
SUFFIXES = (".rules", ".json", ".xml", ".csv", ".xlsx", ".jsonl")
_NUMBERS = re.compile(r"\d+|[0-9a-f-]{32,}")


def forms_of(client, paths):
    """Each form once, as its method, address, usual data, and the fields that take files."""
    seen, forms = set(), {}
    while paths:
        path = paths.pop(0)
        if (kind := _NUMBERS.sub("", urlsplit(path).path)) in seen or path.startswith(("/admin", "/api")):
            continue
        seen.add(kind)
        answer = client.get(path)
        assert answer.status_code < 500, path
        if answer.status_code != 200 or "html" not in answer["Content-Type"] or not answer.content.strip():
            continue
        page = html.document_fromstring(answer.text)
        paths += [str(link) for link in page.xpath("//a/@href | //@hx-get") if re.match(r"/\w", link)]
        for form in page.forms:
            data = dict.fromkeys(form.xpath(".//*[self::input or self::textarea]/@name"), "")
            data |= dict(form.form_values())
            data |= {
                button.get("name"): button.get("value", "") for button in form.xpath(".//button[@name]")[:1]
            }
            data.pop("csrfmiddlewaretoken", None)
            files = form.xpath(".//input[@type='file']/@name")
            targets = [("post", each) for each in form.xpath(".//@hx-post | .//@formaction")]
            for method, target in [(form.method.lower(), form.get("action", "")), *targets]:
                address = urljoin(path, target)
                if data and "sign-out" not in address:
                    forms.setdefault(
                        (method, _NUMBERS.sub("", address), *data), (method, address, data, files)
                    )
    return list(forms.values())


@pytest.fixture
def forms(signed_in, api, loan, make_ruleset):
    make_ruleset(SHIPPING, "Shipping")
    make_ruleset((EXAMPLES / "order/order.rules").read_text(), "Order")
    api.post("/api/rulesets/loan/publish/")
    assert api.post("/api/rulesets/loan/runs/", [APPLICATION, PROPERTY]).status_code == 200
    return forms_of(signed_in, ["/", "/rulesets/loan/", "/rulesets/shipping/tables/", "/runs/"])


def test_no_value_or_file_breaks_a_page(signed_in, forms):
    assert len(forms) > 30
    fields = [(form, field) for form in forms for field in form[2]]
    uploads = [(form, field) for form in forms for field in form[3]]
    signed_in.raise_request_exception, broken = False, {}
    for chance in chances(150):
        (method, address, data, files), field = chance.choice(uploads if chance.random() < 0.2 else fields)
        value = chance.choice(FILES if field in files else VALUES)
        given = {field: value}
        if field in files:
            given = {field: SimpleUploadedFile(f"a{chance.choice(SUFFIXES)}", value), "mode": field}
        with transaction.atomic():
            answer = getattr(signed_in, method)(address, data | given, follow=True)
            transaction.set_rollback(True)
        if answer.status_code >= 500:
            broken[address, field] = value[:40], str(answer.exc_info[1])[:200]
    assert not broken, "\n".join(map(str, broken.items()))
