"""Run `python -m tests.releases.keep` at each release, to keep a database and exports for later ones."""

import shutil
import sqlite3
import tomllib
from compression import zstd
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.service.deployment import Installation
from tests.service.samples import furnish
from tests.serving import CHECKOUT

DEAR = """FACT Property XML
  Price: decimal
  Band: text
RULE "Dear" IF Property.Price > 200000 THEN Property.Band = "dear"
"""


def keep(folder, installation):
    with installation.serving(installation.token()) as api:
        furnish(api)
        api.publish("dear", DEAR)
        [table] = api.get("/api/rulesets/shipping/tables/").json()["results"]
        for name, path, key in [
            ("run.json", "runs/1/", None),
            ("dear.rules", "rulesets/dear/", "source"),
            ("dear.brl.xml", "rulesets/dear/brl/", "xml"),
            ("loan.tests.yaml", "rulesets/loan/tests/file/", "text"),
            ("fees.csv", f"rulesets/shipping/tables/{table['id']}/csv/", None),
            ("fees.xlsx", f"rulesets/shipping/tables/{table['id']}/xlsx/", None),
        ]:
            (answer := api.get(f"/api/{path}")).raise_for_status()
            (folder / name).write_bytes(answer.json()[key].encode() if key else answer.content)
    installation.command("backup", folder / "backup.zip").check_returncode()
    with closing(sqlite3.connect(installation.data / "rulewright.sqlite3")) as database:
        (folder / "rulewright.sqlite3.zst").write_bytes(zstd.compress(database.serialize(), level=19))


if __name__ == "__main__":
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    shutil.rmtree(kept := Path(__file__).with_name(version), ignore_errors=True)
    kept.mkdir()
    with TemporaryDirectory() as scratch:
        keep(kept, Installation(Path(scratch), RULEWRIGHT_WORKERS="1"))
