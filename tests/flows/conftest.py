import secrets
import sys

import pytest

from tests.flows.cases import FUNCTIONS


@pytest.fixture
def host(settings, tmp_path, monkeypatch):
    """A fresh copy of the cases' functions, as the operator's module."""
    name = f"host_{secrets.token_hex(4)}"
    (tmp_path / f"{name}.py").write_text(FUNCTIONS, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    settings.HOST_MODULES = [name]
    yield
    sys.modules.pop(name, None)
