"""The OpenAPI schema is whole."""

import re

import pytest
from drf_spectacular.validation import validate_schema

from tests.addresses import addresses


@pytest.fixture
def served(api):
    return api.get("/api/schema/")


def test_it_is_valid_and_each_reference_leads_to_a_shape(served):
    validate_schema(schema := served.json())
    references = set(re.findall(r'"\$ref":"([^"]*)"', served.text))
    assert references - {f"#/components/schemas/{name}" for name in schema["components"]["schemas"]} == set()


def test_it_has_every_address_of_the_api(served):
    described = {re.sub(r"{\w+}", "1", path.replace("{slug}", "loan")) for path in served.json()["paths"]}
    missing = {name for name, path in addresses() if path.startswith("/api/") and path not in described}
    assert missing == {"api:schema", "api:docs", "api:unknown"}


def test_an_upload_is_described_as_a_file(served):
    shapes = served.json()["components"]["schemas"].values()
    files = [each["properties"]["file"] for each in shapes if "file" in each.get("properties", {})]
    assert [each["format"] for each in files] == ["binary"] * 3
