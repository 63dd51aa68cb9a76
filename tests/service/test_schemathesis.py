"""Schemathesis sends every operation of the real server valid and invalid requests."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.deployment import Installation
from tests.postgresql import new_database
from tests.service.samples import APPLICATION, PROPERTY

# Most requests name things that exist, or they would all end at a 404.
CONFIGURATION = """
seed = 1
[dictionaries.slugs]
values = ["loan", "discounts", "order"]
[dictionaries.numbers]
values = [1, 2, 3]
[parameters]
"path.slug" = { dictionary = "slugs", probability = 0.9 }
"path.id" = { dictionary = "numbers", probability = 0.9 }
"path.number" = { dictionary = "numbers", probability = 0.9 }
"""


@pytest.mark.parametrize("database", ["SQLite", pytest.param("PostgreSQL", marks=pytest.mark.service)])
def test_schemathesis_finds_no_server_error_and_no_answer_unlike_the_schema(database, request, tmp_path):
    url = "" if database == "SQLite" else new_database(request.getfixturevalue("postgresql_cluster"))
    installation = Installation(tmp_path, DATABASE_URL=url, RULEWRIGHT_WORKERS="1")
    with installation.serving(installation.token()) as api:
        for facts in ([APPLICATION, PROPERTY], [APPLICATION], ["<Property/>"]):
            api.post("/api/rulesets/loan/runs/", facts)
        (tmp_path / "schema.json").write_text(json.dumps(api.get("/api/schema/").json()))
        (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
        ended = subprocess.run(
            [
                *(
                    Path(sys.executable).with_name("schemathesis"),
                    "run",
                    "schema.json",
                    "--url",
                    api.server.url,
                ),
                *("--header", f"Authorization: {api.headers['Authorization']}"),
                *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
                *("--phases", os.environ.get("RULEWRIGHT_FUZZ_PHASES", "examples,fuzzing")),
                *("--max-examples", os.environ.get("RULEWRIGHT_FUZZ_EXAMPLES", "8")),
                *("--suppress-health-check", "all", "--generation-database", "none"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert ended.returncode == 0, ended.stdout + ended.stderr + installation.log.read_text()
