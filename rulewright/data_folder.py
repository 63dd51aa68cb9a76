"""The folder that holds the database and the secret, readable by its owner alone."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path


def data_folder() -> Path:
    chosen = os.environ.get("RULEWRIGHT_DATA")
    folder = Path(chosen).expanduser().resolve() if chosen else user_data_path("rulewright", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def database_file(folder: Path) -> Path:
    """Made here because SQLite would let everyone read it. Its journals take the same mode."""
    path = folder / "rulewright.sqlite3"
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    return path


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Put in place whole, so that two processes that start together agree on one secret.
        with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text().strip()
