import sys

import pytest

from rulewright.cli import perform


@pytest.fixture
def rulewright(capsys, tmp_path, monkeypatch):
    """Gives the exit status, the output and the errors. Keyword arguments are files to write first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def rulewright(*arguments, **files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return perform(arguments), *capsys.readouterr()

    return rulewright
