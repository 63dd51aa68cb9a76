import pytest

from composer.services import versions
from engine.facts.files import read_facts
from tests.browsing import EXAMPLES
from tracking.execution import execute


@pytest.fixture
def run_example(make_ruleset, ada):
    """Runs the published example on its sample files that match a pattern."""
    published = {}

    def run_example(name, pattern, **options):
        if name not in published:
            published[name] = make_ruleset((EXAMPLES / name / f"{name}.rules").read_text(), name)
            versions.publish(published[name], ada)
        ruleset = published[name]
        # Each request reads it anew.
        ruleset.refresh_from_db()
        inputs = [
            read_facts(path.read_bytes(), path.name) for path in sorted((EXAMPLES / name).glob(pattern))
        ]
        return execute(ruleset, inputs, **{"caller": "ada", "version": ruleset.live} | options).run

    return run_example


@pytest.fixture
def run_text(make_ruleset):
    """Runs a text as a new draft."""
    return lambda text, *inputs, **options: execute(make_ruleset(text), inputs, caller="ada", **options).run
