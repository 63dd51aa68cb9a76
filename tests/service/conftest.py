import pytest

from tests.service.samples import HOST


@pytest.fixture
def live(make_ruleset, ada):
    """Publishes a text, and gives the address at which it runs."""
    from composer.services import versions

    def live(text, name="Test"):
        ruleset = make_ruleset(text, name)
        versions.publish(ruleset, ada)
        return f"/api/rulesets/{ruleset.slug}/runs/"

    return live


@pytest.fixture
def live_loan(loan, ada):
    from composer.services import versions

    versions.publish(loan, ada)
    return "/api/rulesets/loan/runs/"


@pytest.fixture
def letters(settings, tmp_path, monkeypatch):
    """Names the host module, and gives a function that lists the letters sent."""
    settings.HOST_MODULES = [HOST]
    (sent := tmp_path / "letters").touch()
    monkeypatch.setenv("LETTERS", str(sent))
    return lambda: sent.read_text().splitlines()


@pytest.fixture
def limit(settings):
    from dataclasses import replace

    def limit(**chosen):
        settings.LIMITS = replace(settings.LIMITS, **chosen)

    return limit
