"""What each release wrote still opens."""

import json
from compression import zstd
from pathlib import Path

import pytest

from tests.service.deployment import Installation
from tests.service.samples import PROPERTY, SHIPPING


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name)
def kept(request):
    return request.param


@pytest.mark.parametrize("form", ["database", "backup"])
def test_its_data_is_served(kept, form, tmp_path):
    upgraded = Installation(tmp_path, RULEWRIGHT_WORKERS="1")
    if form == "database":
        upgraded.data.mkdir()
        database = zstd.decompress((kept / "rulewright.sqlite3.zst").read_bytes())
        (upgraded.data / "rulewright.sqlite3").write_bytes(database)
    else:
        assert upgraded.command("restore", kept / "backup.zip").stderr == ""
    with upgraded.serving(upgraded.token()) as api:
        assert api.get("/api/runs/1/").json().items() >= json.loads((kept / "run.json").read_text()).items()
        assert "Evaluate credit rating" in api.get("/api/runs/1/trace/text/").text
        assert (
            api.post("/api/rulesets/shipping/runs/?version=1", {"Country": "DE"}).json()["values"]["Fee"]
            == 3.9
        )
        assert api.get("/api/executions/1/history/").json()["results"]
        rulesets = api.get("/api/rulesets/").json()["results"]
        for slug in (each["slug"] for each in rulesets if each["live_version"]):
            assert api.get(f"/api/rulesets/{slug}/").json()["problems"] == []
        assert (
            api.get("/api/rulesets/loan/tests/file/").json()["text"] == (kept / "loan.tests.yaml").read_text()
        )


@pytest.mark.parametrize("name", ["dear.rules", "dear.brl.xml"])
def test_its_rules_are_imported(kept, name, api):
    api.post("/api/rulesets/", {"slug": "dear", "source": (kept / name).read_text()})
    [document] = api.post("/api/rulesets/dear/runs/?version=draft", [PROPERTY]).json()["documents"]
    assert "<Band>dear</Band>" in document


def test_its_saved_tests_are_imported(kept, api, loan):
    text = (kept / "loan.tests.yaml").read_text()
    assert api.post("/api/rulesets/loan/tests/file/", {"text": text}).status_code == 204


@pytest.mark.parametrize("name", ["fees.csv", "fees.xlsx"])
def test_its_tables_are_imported(kept, name, api):
    api.post("/api/rulesets/", {"slug": "shipping", "source": SHIPPING})
    [table] = api.get(tables := "/api/rulesets/shipping/tables/").json()["results"]
    with (kept / name).open("rb") as file:
        api.post(f"{tables}{table['id']}/import/", {"file": file}, format="multipart")
    assert (
        api.post("/api/rulesets/shipping/runs/?version=draft", {"Country": "DE"}).json()["values"]["Fee"] == 5
    )
