"""Schemathesis sends every operation of the real server valid and invalid requests."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tomlkit

from tests.postgresql import new_database
from tests.service.deployment import Installation
from tests.service.samples import furnish

PHASES = os.environ.get("RULEWRIGHT_FUZZ_PHASES", "examples,fuzzing")
EXAMPLES = os.environ.get("RULEWRIGHT_FUZZ_EXAMPLES", "8")
CHECKS = "not_a_server_error,response_schema_conformance,status_code_conformance"
REVOKE = "/api/tokens/{id}/revoke/"
SLUGS = {"rulesets": ["loan", "shipping", "discounts"], "flows": ["loan-application"]}


def existing(api, path):
    """Values for the path's parameters that name something, or most requests would end at a 404."""
    kind = path.split("/")[2]
    if path == f"/api/{kind}/{{slug}}/":
        # These may archive it or replace its text.
        return {"slug": [f"spare-{kind}"]}
    slugs, ids = SLUGS.get(kind, ["loan"]), [1, 2, 3]
    if "{id}" in path:
        for slug in slugs:
            listed = api.get(path.partition("{id}")[0].format(slug=slug)).json()
            if isinstance(listed, dict) and listed.get("results"):
                slugs, ids = [slug], [each["id"] for each in listed["results"]]
                break
    known = {"slug": slugs, "id": ids, "number": [1, 2], "step": [0, 1, 2], "case": [1]}
    known["name"] = ["Application.Name", "Fee"] if "/names/" in path else ["Income", "SSN"]
    return {name: known[name] for name in re.findall(r"{(\w+)}", path) if name in known}


def configuration(api, schema):
    dictionaries, operations = {}, []
    for path in schema["paths"]:
        parameters = {}
        for name, values in existing(api, path).items():
            dictionaries[key := f"known{len(dictionaries)}"] = {"values": values}
            parameters[f"path.{name}"] = {"dictionary": key, "probability": 0.9}
        operations.append({"include-path": path, "parameters": parameters})
    return {"seed": 1, "dictionaries": dictionaries, "operations": operations}


@pytest.mark.parametrize("database", ["SQLite", pytest.param("PostgreSQL", marks=pytest.mark.service)])
def test_schemathesis_finds_no_server_error_and_no_answer_unlike_the_schema(database, request, tmp_path):
    url = "" if database == "SQLite" else new_database(request.getfixturevalue("postgresql_cluster"))
    installation = Installation(tmp_path, DATABASE_URL=url, RULEWRIGHT_WORKERS="1")
    with installation.serving(installation.token()) as api:
        furnish(api)
        schema = api.get("/api/schema/").json()
        (tmp_path / "schema.json").write_text(json.dumps(schema))
        (tmp_path / "schemathesis.toml").write_text(tomlkit.dumps(configuration(api, schema)))
        command = [Path(sys.executable).with_name("schemathesis"), "run", "schema.json"]
        command += ["--url", api.server.url, "--header", f"Authorization: {api.headers['Authorization']}"]
        command += ["--checks", CHECKS, "--phases", PHASES, "--max-examples", EXAMPLES]
        command += [
            "--suppress-health-check",
            "all",
            "--generation-database",
            "none",
            "--request-timeout",
            "90",
        ]
        # Revoking comes last, since it may end the token that the requests are sent with.
        for choice in ("--exclude-path", "--include-path"):
            assert api.get("/api/rulesets/").ok
            ended = subprocess.run([*command, choice, REVOKE], cwd=tmp_path, capture_output=True, text=True)
            (tmp_path / f"report{choice}").write_text(ended.stdout)
            assert ended.returncode == 0, ended.stdout + ended.stderr + installation.log.read_text()
